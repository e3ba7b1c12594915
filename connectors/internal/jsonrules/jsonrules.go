// Package jsonrules has the one way in which connectors write a record as JSON.
package jsonrules

import (
	"reflect"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

var known sync.Map // reflect.Type to json.Options

// For says how a type is written: maps in order, durations as encoding/json has them, and an error as its message.
func For(t reflect.Type) json.Options {
	found, _ := known.Load(t)
	options, ok := found.(json.Options)
	if ok {
		return options
	}
	options = json.JoinOptions(json.Deterministic(true), jsonv1.FormatDurationAsNano(true))
	if mayHoldError(t, nil) { // a marshaler costs a search for every value
		options = json.JoinOptions(options, json.WithMarshalers(json.MarshalFunc(func(err error) ([]byte, error) { return json.Marshal(err.Error()) })))
	}
	known.Store(t, options)
	return options
}

func mayHoldError(t reflect.Type, within []reflect.Type) bool {
	if slices.Contains(within, t) {
		return false
	}
	switch within = append(within, t); t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return mayHoldError(t.Elem(), within)
	case reflect.Struct:
		for field := range t.Fields() {
			if mayHoldError(field.Type, within) {
				return true
			}
		}
	}
	return t.Kind() == reflect.Interface
}
