package codec_test

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"os"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dfgen/dfgen/runtime/internal/codec"
)

func TestEditedTypes(t *testing.T) {
	type before struct {
		A int8
		B uint8
		C []uint8
		D float32
		E complex64
		F map[uint32]*struct{ X, Y int }
	}
	type point struct{ New, Y, X int64 }
	type after struct {
		F     map[int64]*point
		Added string
		E     complex128
		D     float64
		C     []int16
		B     uint64
		A     int
	}
	got := after{Added: "kept", F: map[int64]*point{1: {New: 9}}}
	err := convert(&before{-3, 200, []uint8{255}, 0.5, 1 + 2i, map[uint32]*struct{ X, Y int }{1: {2, 3}}}, &got)
	if want := (after{map[int64]*point{1: {9, 3, 2}}, "kept", 1 + 2i, 0.5, []int16{255}, 200, -3}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func refusal[From, To any]() error { return convert(new(From), new(To)) }

func TestEditsThatWouldLoseDataAreRefused(t *testing.T) {
	type exempted struct {
		Item int `df:"-"`
	}
	const afresh = "empty checkpoint directory"
	wantError(t, refusal[Box[Box[int]], Box[struct{ Renamed int }]](), "Box.Item.Item was saved", "put the field back", afresh)
	wantError(t, refusal[Box[int], exempted](), "exempted.Item was saved", afresh)
	wantError(t, refusal[Box[int64], Box[int32]](), "Box.Item was saved as int64 and is now int32", afresh)
	wantError(t, refusal[Box[uint32], Box[int32]](), "as uint32 and is now int32")
	wantError(t, refusal[Box[int8], Box[uint64]](), "as int8 and is now uint64")
	wantError(t, refusal[Box[int32], Box[float64]](), "as int32 and is now float64")
	wantError(t, refusal[float64, float32](), "the value was saved as float64")
	wantError(t, refusal[Box[[]string], Box[[]*string]](), "as string and is now pointer")
	wantError(t, refusal[Box[[2]int], Box[[3]int]](), "with 2 elements and now has 3")
	wantError(t, refusal[Box[Hooked], Box[string]](), "as binary and is now string")
	wantError(t, refusal[map[string]int, map[int]int](), "as string and is now int64")

	shared := new(1)
	wantError(t, convert(&struct{ A, B *int }{shared, shared}, &struct {
		A *int
		B *time.Duration
	}{}), "shared its memory", "give both one type")
}

func TestSchemasLeaveOutTypeNames(t *testing.T) {
	type count int64
	type named struct {
		A int
		B count
	}
	if a, b := must(codec.For[named]()).Schema(), must(codec.For[struct{ A, B int64 }]()).Schema(); !bytes.Equal(a, b) {
		t.Errorf("%s differs from %s", a, b)
	}
}

func TestTheManualsExample(t *testing.T) {
	type Visit struct {
		Page  string
		hits  int
		Next  *Visit
		cache []byte `df:"-"`
	}
	c, manual := must(codec.For[Visit]()), string(must(os.ReadFile("../../../docs/checkpoint-format.md")))
	data := must(c.Append(nil, &Visit{"a", -2, &Visit{"b", 1, nil, nil}, []byte("x")}))
	for _, want := range []string{"\n" + string(c.Schema()) + "\n", fmt.Sprintf("`% x`", data)} {
		if !strings.Contains(manual, want) {
			t.Errorf("the manual lacks %s", want)
		}
	}
}

// These bytes were worked out from docs/checkpoint-format.md. Old checkpoints hold them.
func TestTheEncodingStays(t *testing.T) {
	cells := &[2]uint16{300, 1}
	value := struct {
		B     bool
		U     uint8
		F     float32
		None  struct{}
		Times [2]time.Time
		Err   error
		Tail  []uint16
		Cells *[2]uint16
		Map   map[string]int8
	}{
		true, 200, 1, struct{}{}, [2]time.Time{time.Unix(-1, 2).UTC(), time.Unix(0, 0).In(time.FixedZone("Z", 1))},
		os.ErrInvalid, cells[1:], cells, map[string]int8{"k": -1},
	}
	want := "01 c8 0000803f 00 010200 000002015a02 0110" + hex.EncodeToString([]byte("invalid argument")) +
		" 01 01 0b01 020001 01  01 01 0100  03  ac0201 016b01"
	if got := hex.EncodeToString(encode(value)); got != strings.ReplaceAll(want, " ", "") {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func encode[T any](value T) []byte { return must(must(codec.For[T]()).Append(nil, &value)) }

func TestEqualKeysHaveEqualBytes(t *testing.T) {
	type key struct {
		a float32
		b [1]complex128
	}
	c := must(codec.ForKey[key]())
	bytesOf := func(f float64) string {
		return string(must(c.Append(nil, &key{float32(f), [1]complex128{complex(f, f)}})))
	}
	negativeZero := math.Copysign(0, -1)
	if bytesOf(0) != bytesOf(negativeZero) || bytesOf(math.NaN()) != bytesOf(math.Copysign(math.NaN(), -1)) || bytesOf(0) == bytesOf(math.NaN()) {
		t.Error("zeros or NaNs are told apart, or from each other not")
	}
	if bytes.Equal(encode(0.0), encode(negativeZero)) {
		t.Error("a value lost the sign of its zero")
	}
}

func TestAKeyMustComeBackEqual(t *testing.T) {
	c, now := must(codec.ForKey[Box[time.Time]]()), time.Now()
	for _, bad := range []time.Time{now, now.In(time.FixedZone("", 3600))} {
		_, err := c.Append(nil, &Box[time.Time]{bad})
		wantError(t, err, "would not be ==", "UTC()")
		wantError(t, convert(&map[time.Time]int{bad: 1}, new(map[time.Time]int)), "would not be ==")
	}
	for _, good := range []time.Time{{}, now.UTC(), now.Round(0)} {
		var got Box[time.Time]
		if _, err := must(c.Decoder(c.Schema())).Decode(must(c.Append(nil, &Box[time.Time]{good})), &got, nil); err != nil || got.Item != good {
			t.Errorf("got %v, %v", got, err)
		}
	}
}

func traits[T any]() string {
	c := must(codec.For[T]())
	return fmt.Sprintf("%v: empty %t, flat %t", reflect.TypeFor[T](), c.Empty(), c.Flat())
}

func TestEmptyAndFlat(t *testing.T) {
	type stateless struct {
		sync.Mutex
		Call func() `df:"-"`
	}
	for want, list := range map[string][]string{
		"empty true, flat true":  {traits[struct{}](), traits[Box[[0]int]]()},
		"empty true, flat false": {traits[stateless](), traits[*stateless](), traits[sync.Mutex]()},
		"empty false, flat true": {traits[numbers](), traits[[2]string](), traits[Box[time.Time]](), traits[error]()},
		"empty false, flat false": {
			traits[reader](), traits[[]struct{}](), traits[*int](), traits[Hooked](), traits[Box[[1]map[int]int]](), traits[strings.Builder](),
		},
	} {
		for _, got := range list {
			if !strings.HasSuffix(got, want) {
				t.Errorf("%s, want %s", got, want)
			}
		}
	}
}

func TestAppendAllConcatenates(t *testing.T) {
	shared := new(1)
	concatenates(t, []byte{1, 200})
	concatenates(t, []string{"a", ""})
	concatenates(t, []struct{}{{}, {}})
	concatenates(t, [][2]*int{{shared, shared}, {nil, shared}, {shared, shared}})
	concatenates(t, []int(nil))
}

func concatenates[T any](t *testing.T, values []T) {
	t.Helper()
	want := []byte("x")
	for _, v := range values {
		want = append(want, encode(v)...)
	}
	if got := must(must(codec.For[T]()).AppendAll([]byte("x"), values)); !bytes.Equal(got, want) || len(got) <= len(values) {
		t.Errorf("%T: got %x, want %x", values, got, want)
	}
}
