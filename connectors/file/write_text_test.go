package file_test

import (
	"errors"
	"math"
	"net/netip"
	"path/filepath"
	"testing"
	"time"

	"github.com/dfgen/dfgen/connectors/file"
	"github.com/dfgen/dfgen/runtime/flow"
)

func writesAs[T any](t *testing.T, newSink func(string, ...file.WriteOption) *file.Sink[T], want string, records ...T) {
	t.Helper()
	dir := t.TempDir()
	complete(t, newSink(filepath.Join(dir, "out")), records...)
	if got := folderAt(t, dir)["out"]; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func cannotWrite[T any](t *testing.T, newSink func(string, ...file.WriteOption) *file.Sink[T], want string, record T) {
	t.Helper()
	dir := t.TempDir()
	sink := newSink(filepath.Join(dir, "out"))
	err := sink.Write(t.Context(), flow.At(0), []T{record})
	_, late := sink.Prepare(t.Context(), 0)
	refuses(t, err, want)
	refuses(t, late, want)
	must(t, sink.Close())
	folderAt(t, dir).is(t, folder{})
}

type (
	routeKey   struct{ From, To string }
	routeTotal struct {
		Flights int
		Mean    float64 `csv:"mean delay" json:"mean"`
	}
	routeWindow = flow.Windowed[routeKey, routeTotal]
)

var (
	newYear   = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	someRoute = routeWindow{Start: newYear, End: newYear.Add(time.Hour), Key: routeKey{"AMS", "OSL"}, Value: routeTotal{3, -1.5}}
)

func TestWriteCSVNamesColumns(t *testing.T) {
	writesAs(t, file.WriteCSV, "Start,End,From,To,Flights,mean delay\n2024-01-01T00:00:00Z,2024-01-01T01:00:00Z,AMS,OSL,3,-1.5\n", someRoute)
	writesAs(t, file.WriteCSV, "Key,Value\na,1\n", flow.Keyed[string, int]{Key: "a", Value: 1})
	writesAs(t, file.WriteCSV[flow.Windowed[struct{}, int]], "Start,End,Value\n")
	writesAs(t, file.WriteCSV[flow.Joined[int, routeKey, routeKey]], "Key,Left.From,Left.To,Right.From,Right.To\n")
	writesAs(t, file.WriteCSV, "From,To,Err\na,b,no such route\n", flow.Failed[routeKey]{Record: routeKey{"a", "b"}, Err: errors.New("no such route")})
	type trip struct {
		time.Time
		Back *routeKey
		Next *trip
	}
	writesAs(t, file.WriteCSV, "Time,Back.From,Back.To,Next\n2024-01-01T00:00:00Z,,,\n", &trip{Time: newYear})
}

func TestWriteCSVValues(t *testing.T) {
	type row struct {
		Small  int8
		Large  uint64
		Single float32
		Took   time.Duration
		Host   netip.Addr
		Tags   []string
		Note   *string
	}
	writesAs(t, file.WriteCSV, "Small,Large,Single,Took,Host,Tags,Note\n"+
		`-3,18446744073709551615,0.1,1.5s,10.0.0.1,"[""a""]",""`+"\n0,0,0,0s,,[],\n",
		row{-3, math.MaxUint64, 0.1, 1500 * time.Millisecond, netip.MustParseAddr("10.0.0.1"), []string{"a"}, new("")}, row{})
	writesAs(t, file.WriteCSV, "Value\n12000000\n1e+21\n1e-07\nInf\nNaN\n", 12e6, 1e21, 1e-7, math.Inf(1), math.NaN())
}

func TestWriteCSVKeepsTextAsText(t *testing.T) {
	writesAs(t, file.WriteCSV, `Value
"'=1+1"
"'@SUM(A1)"
"'-2"
"''+x"
'tis
"a;=b"
"say ""hi"""
""
`, "=1+1", "@SUM(A1)", "-2", "'+x", "'tis", "a;=b", `say "hi"`, "")
}

func TestWriteJSONL(t *testing.T) {
	writesAs(t, file.WriteJSONL,
		`{"Start":"2024-01-01T00:00:00Z","End":"2024-01-01T01:00:00Z","Key":{"From":"AMS","To":"OSL"},"Value":{"Flights":3,"mean":-1.5}}`+"\n", someRoute)
	writesAs(t, file.WriteJSONL, `{"Record":1000,"Err":"slow"}`+"\n"+`{"Record":0,"Err":null}`+"\n",
		flow.Failed[time.Duration]{Record: time.Microsecond, Err: errors.New("slow")}, flow.Failed[time.Duration]{})
	writesAs(t, file.WriteJSONL, `{"a":"<\n>","b":""}`+"\n", map[string]string{"b": "", "a": "<\n>"})
}

func TestSinksDropNoValue(t *testing.T) {
	type hidden struct{ origin string }
	keyed := flow.Keyed[hidden, int]{Key: hidden{origin: "AMS"}}
	cannotWrite(t, file.WriteCSV, "has no exported field", keyed)
	cannotWrite(t, file.WriteJSONL, "has no exported fields", keyed)
	cannotWrite(t, file.WriteCSV, "the field Done is a func()", struct{ Done func() }{})
	cannotWrite(t, file.WriteJSONL, "NaN", math.NaN())
}
