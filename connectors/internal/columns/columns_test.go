package columns_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dfgen/dfgen/connectors/internal/columns"
)

type place struct{ Origin string }

type flight struct {
	DepDelay int
	place
	time.Time
	Miles *float64 `csv:"distance (mi)"`
	Note  string   `csv:"-"`
}

func TestMatch(t *testing.T) {
	fields, err := columns.Of(reflect.TypeFor[flight](), "csv")
	if err != nil {
		t.Fatal(err)
	}
	places, err := columns.Match(fields, []string{"origin", "TIME", "Origin", " dep_delay", "Distance(mi)"}, "csv")
	if want := []int{3, 2, 1, 4}; err != nil || !slices.Equal(places, want) {
		t.Errorf("got %v, %v; want %v", places, err, want)
	}
	for header, want := range map[string]string{
		"origin,time":         "the field DepDelay has no column",
		"dep delay,dep-delay": `could be column 1, "dep delay", or column 2, "dep-delay"`,
	} {
		if _, err := columns.Match(fields, strings.Split(header, ","), "csv"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", header, err, want)
		}
	}
}

func TestTypesWithoutColumnsAreRefused(t *testing.T) {
	type twice struct {
		A int `csv:"B"`
		B int
	}
	for record, want := range map[reflect.Type]string{
		reflect.TypeFor[int]():              "not a struct",
		reflect.TypeFor[struct{ a int }]():  "no exported field",
		reflect.TypeFor[struct{ *place }](): "embed the struct itself",
		reflect.TypeFor[twice]():            `both have the column "B"`,
	} {
		if _, err := columns.Of(record, "csv"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %s", record, err, want)
		}
	}
}
