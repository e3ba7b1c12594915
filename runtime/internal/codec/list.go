package codec

import (
	"fmt"
	"reflect"
	"slices"
	"time"
)

// listTypes are what the elements of a list.List can hold, since a later process
// cannot find any other type by its name. Their order is part of the format.
var listTypes = func() (types []reflect.Type) {
	for _, v := range []any{
		nil, false, "", 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0),
		float32(0), 0.0, complex64(0), 0i, time.Time{}, time.Duration(0),
	} {
		types = append(types, reflect.TypeOf(v))
	}
	return types
}()

// listPlans has a plan for each of listTypes but nil.
var listPlans = make([]*plan, len(listTypes))

func init() {
	for i, t := range listTypes[1:] {
		s, _ := (&compiler{known: map[cacheKey]*shape{}}).shapeOf(t, "", false) // each can be saved
		s.finish()
		listPlans[i+1] = &plan{shape: s, saved: s.kind}
	}
}

func listTypeOf(value any) (int, error) {
	i := slices.Index(listTypes, reflect.TypeOf(value))
	if i < 0 {
		return 0, fmt.Errorf("a list.List holds a %T, and only a number, string, bool or time can be saved there; use a slice, or a struct with links of its own", value)
	}
	return i, nil
}

func appendListValue(buf []byte, value any) ([]byte, error) {
	i, err := listTypeOf(value)
	if buf = appendCount(buf, i); i == 0 {
		return buf, err
	}
	v, p := variable(listTypes[i])
	v.Set(reflect.ValueOf(value))
	var e encoder
	return e.result(buf, e.values(buf, listPlans[i].shape, run{p, 1}))
}

func (d *decoder) listValue() any {
	i := d.Below(len(listTypes))
	if i == 0 {
		return nil
	}
	v, p := variable(listTypes[i])
	d.value(listPlans[i], p, nil)
	return v.Interface()
}
