package codec_test

import (
	"bytes"
	"container/list"
	"errors"
	"io"
	"math/big"
	"net/netip"
	"net/url"
	"os"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unique"
	"unsafe"

	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/internal/codec"
)

// The planner's tests read the calls in TestVerdicts, and want the same of go/types.
func TestVerdicts(t *testing.T) {
	asValue[numbers](t, "", "")
	asValue[nested](t, "", "")
	asValue[standard](t, "", "")
	asValue[day](t, "", "")
	asValue[flow.Failed[flow.Time]](t, "", "")
	asValue[[]*flow.Capability[func()]](t, "", "")
	asValue[list.List](t, "", "")
	asValue[*time.Location](t, "", "")
	asValue[map[netip.AddrPort]url.URL](t, "", "")
	asValue[Box[Box[*sync.RWMutex]]](t, "", "")
	asValue[Box[sync.Once]](t, "", "")
	asValue[Box[sync.WaitGroup]](t, "", "")
	asValue[Box[strings.Builder]](t, "", "")
	asValue[Box[bytes.Buffer]](t, "", "")
	asValue[Box[big.Int]](t, "", "")
	asValue[Exempt](t, "", "")
	asValue[Hooked](t, "", "")
	asValue[*Hooked](t, "", "")
	asValue[Overrides[int]](t, "", "")
	asValue[Overrides[*Hooked]](t, "", "")
	asValue[OverridesBriefly](t, "", "")

	asValue[func()](t, "", "a func")
	asValue[[]any](t, "", "an interface")
	asValue[unsafe.Pointer](t, "", "an unsafe.Pointer")
	asValue[*Gate](t, "Gate.report", "a func")
	asValue[map[string][]Gate](t, "Gate.report", "a func")
	asValue[struct{ G [2]*Gate }](t, "G.report", "a func")
	asValue[Box[chan int]](t, "Box.Item", "a channel")
	asValue[Box[io.Reader]](t, "Box.Item", "an interface")
	asValue[Box[Fault]](t, "Box.Item", "an interface")
	asValue[Box[uintptr]](t, "Box.Item", "a uintptr")
	asValue[Box[atomic.Value]](t, "Box.Item.v", "an interface")
	asValue[Box[atomic.Pointer[int]]](t, "Box.Item.v", "an unsafe.Pointer")
	asValue[Box[unique.Handle[string]]](t, "Box.Item", "a unique.Handle")
	asValue[Box[map[*int]bool]](t, "Box.Item", "a pointer in a key")
	asValue[Inherits](t, "Inherits.Done", "a channel")
	asValue[InheritsByPointer](t, "InheritsByPointer.Done", "a channel")
	asValue[InheritsHalf](t, "InheritsHalf.Done", "a channel")
	asValue[OnlyMarshals](t, "OnlyMarshals.Done", "a channel")

	asKey[numbers](t, "", "")
	asKey[flow.Windowed[netip.Addr, [2]day]](t, "", "")
	asKey[*int](t, "", "a pointer in a key")
	asKey[Box[*time.Location]](t, "Box.Item", "a pointer in a key")
	asKey[Box[*flow.Capability[int]]](t, "Box.Item", "a pointer in a key")
	asKey[list.Element](t, "Element.next", "a pointer in a key")
	asKey[Box[error]](t, "Box.Item", "an interface")
	asKey[Exempt](t, "Exempt.File", "an exempt field in a key")
	asKey[Hooked](t, "Hooked.Done", "a channel")
}

func asValue[T any](t *testing.T, path, why string) {
	t.Helper()
	_, err := codec.For[T]()
	checkVerdict(t, reflect.TypeFor[T](), err, codec.UnsaveableError{Path: path, Why: why})
}

func asKey[T comparable](t *testing.T, path, why string) {
	t.Helper()
	_, err := codec.ForKey[T]()
	checkVerdict(t, reflect.TypeFor[T](), err, codec.UnsaveableError{Path: path, Why: why})
}

func checkVerdict(t *testing.T, typ reflect.Type, err error, want codec.UnsaveableError) {
	t.Helper()
	got, _ := errors.AsType[*codec.UnsaveableError](err)
	if err == nil {
		got = new(codec.UnsaveableError)
	} else {
		wantError(t, err, want.Path, want.Why)
	}
	if got == nil || *got != want {
		t.Errorf("%v: got %v, want %+v", typ, err, want)
	}
}

type ticket struct{ _ func() }

// The handle is long, so that its length takes two bytes.
func init() {
	codec.RegisterHandle(func(t reflect.Type) bool { return t == reflect.TypeFor[*ticket]() },
		func(buf []byte, _ unsafe.Pointer) []byte { return append(buf, strings.Repeat("h", 200)...) })
}

type (
	Box[T any] struct{ Item T }
	Fault      error
	Gate       struct {
		Next   *Gate
		report func(string) //nolint:unused // Its type is what is tested.
	}
	Exempt struct {
		N    int
		File *os.File `json:"file" df:"-"`
		_    chan int
	}
	Hooked struct {
		Text string
		Done chan int
	}
	Inherits struct {
		time.Time
		Done chan int
	}
	InheritsByPointer struct {
		*Hooked
		Done chan int
	}
	InheritsHalf     Inherits
	OnlyMarshals     struct{ Done chan int }
	Overrides[T any] struct {
		time.Time
		Done chan T
	}
	OverridesBriefly struct {
		Hooked
		Also func()
	}
)

func (h Hooked) MarshalBinary() ([]byte, error) { return []byte(h.Text), nil }

func (h *Hooked) UnmarshalBinary(data []byte) error {
	h.Text = string(data)
	return nil
}

func (InheritsHalf) MarshalBinary() ([]byte, error)           { return nil, nil }
func (OnlyMarshals) MarshalBinary() ([]byte, error)           { return nil, nil }
func (o Overrides[T]) MarshalBinary() ([]byte, error)         { return o.MarshalText() }
func (o *Overrides[T]) UnmarshalBinary(data []byte) error     { return o.UnmarshalText(data) }
func (o *OverridesBriefly) MarshalBinary() ([]byte, error)    { return o.Hooked.MarshalBinary() }
func (o *OverridesBriefly) UnmarshalBinary(data []byte) error { return o.Hooked.UnmarshalBinary(data) }
