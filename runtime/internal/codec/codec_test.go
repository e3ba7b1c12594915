package codec_test

import (
	"bytes"
	"errors"
	"math"
	"math/big"
	"net/netip"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dfgen/dfgen/runtime/internal/codec"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// convert saves a value as one type and restores it as another.
func convert[From, To any](src *From, dst *To) error {
	from := must(codec.For[From]())
	data, err := from.Append(nil, src)
	if err != nil {
		return err
	}
	decoder, err := must(codec.For[To]()).Decoder(from.Schema())
	if err != nil {
		return err
	}
	data = append(data, "rest"...)
	rest, err := decoder.Decode(data, dst, nil)
	if err == nil && string(rest) != "rest" {
		return errors.New("the decoder left " + string(rest))
	}
	clear(data) // the value must not refer to it
	return err
}

// bothWays checks what Decode and Copy each make of a destination.
func bothWays[T any](t *testing.T, src *T, destination func() *T, check func(t *testing.T, got *T)) {
	t.Helper()
	for name, transfer := range map[string]func(dst *T) error{
		"decode": func(dst *T) error { return convert(src, dst) },
		"copy":   func(dst *T) error { return must(codec.For[T]()).Copy(dst, src) },
	} {
		t.Run(name, func(t *testing.T) {
			dst := destination()
			if err := transfer(dst); err != nil {
				t.Fatal(err)
			}
			check(t, dst)
		})
	}
}

func zero[T any]() *T { return new(T) }

func comesBack[T any](t *testing.T, value T) {
	t.Helper()
	bothWays(t, &value, zero, func(t *testing.T, got *T) {
		if !reflect.DeepEqual(*got, value) {
			t.Errorf("got %#v, want %#v", *got, value)
		}
	})
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

type numbers struct {
	b   bool
	i   int
	i8  int8
	i16 int16
	i32 int32
	i64 int64
	u   uint
	u8  uint8
	u16 uint16
	u32 uint32
	u64 uint64
	f32 float32
	f64 float64
	c64 complex64
	c   complex128
}

type nested []nested

func TestValuesComeBack(t *testing.T) {
	comesBack(t, numbers{})
	comesBack(t, numbers{true, math.MinInt, math.MinInt8, math.MinInt16, math.MinInt32, math.MinInt64, 1, 2, 3, 4, 5, -1.5, math.Inf(-1), 1 + 2i, 3 - 4i})
	comesBack(t, numbers{
		i: math.MaxInt, i8: math.MaxInt8, i16: math.MaxInt16, i32: math.MaxInt32, i64: math.MaxInt64,
		u: math.MaxUint, u8: math.MaxUint8, u16: math.MaxUint16, u32: math.MaxUint32, u64: math.MaxUint64,
	})
	comesBack(t, "\xff\x00é")
	comesBack(t, struct{}{})
	comesBack(t, [0]*int{})
	comesBack(t, make([]struct{}, 5))
	comesBack(t, [][]byte{nil, {}, {1, 2}})
	comesBack(t, [2][2]string{{"a", "b"}, {"c", ""}})
	comesBack(t, []map[string][]int{nil, {}, {"a": {1}, "b": nil}})
	comesBack(t, map[[2]int8]struct{}{{1, 2}: {}})
	comesBack(t, []**int{nil, new(*int), new(new(7))})
	comesBack(t, nested{nil, {}, {{nil}}})
	comesBack(t, []error{nil, errors.New(""), errors.New("broken")})
	comesBack(t, map[netip.Addr]netip.Prefix{{}: {}, netip.MustParseAddr("fe80::1%eth0"): netip.MustParsePrefix("10.0.0.0/8")})
}

type standard struct {
	sync.Mutex
	hits   atomic.Int64
	ready  atomic.Bool
	text   strings.Builder
	buffer bytes.Buffer
	large  *big.Int
	ratio  big.Rat
	real   big.Float
}

func TestStandardTypesComeBack(t *testing.T) {
	src := &standard{large: new(big.Int).Lsh(big.NewInt(-3), 200)}
	src.Lock()
	src.hits.Store(-7)
	src.ready.Store(true)
	src.text.WriteString("ab")
	src.buffer.WriteString("read|unread")
	src.buffer.Next(5)
	src.ratio.SetFrac64(2, 6)
	src.real.SetFloat64(1.25)
	bothWays(t, src, zero, func(t *testing.T, got *standard) {
		got.text.WriteString("c")
		if !got.TryLock() || got.hits.Load() != -7 || !got.ready.Load() || got.text.String() != "abc" || got.buffer.String() != "unread" ||
			got.large.Cmp(src.large) != 0 || got.ratio.String() != "1/3" || got.real.String() != "1.25" {
			t.Errorf("got %+v", got)
		}
		got.buffer.Bytes()[0] = '!'
		if got.large.Neg(got.large); src.buffer.String() != "unread" || src.large.Sign() > 0 {
			t.Error("the source has changed")
		}
	})
}

type day time.Time

func TestTimesKeepTheirZones(t *testing.T) {
	instant := time.Unix(1_700_000_000, 999_999_999)
	for _, want := range []time.Time{{}, instant, instant.UTC(), time.Unix(-1<<50, 1)} {
		var got day
		if err := convert(new(day(want)), &got); err != nil || got != day(want) {
			t.Errorf("got %v, %v; want %v", time.Time(got), err, want)
		}
	}
	paris := must(time.LoadLocation("Europe/Paris"))
	for _, want := range []time.Time{time.Now(), instant.In(paris), instant.In(time.FixedZone("CET", 3601))} {
		var got time.Time
		if err := convert(&want, &got); err != nil || got.AddDate(0, 6, 0).String() != want.AddDate(0, 6, 0).String() {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	}
	bothWays(t, &[]*time.Location{nil, time.UTC, time.Local, paris}, zero, func(t *testing.T, got *[]*time.Location) {
		if z := *got; z[0] != nil || z[1] != time.UTC || z[2] != time.Local || instant.In(z[3]).String() != instant.In(paris).String() {
			t.Errorf("got %v", z)
		}
	})
}
