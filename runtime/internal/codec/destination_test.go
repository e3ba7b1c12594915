package codec_test

import (
	"bytes"
	"errors"
	"reflect"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/dfgen/dfgen/runtime/internal/codec"
)

type reader struct {
	offset int
	file   string `df:"-"`
}

type readers struct {
	inline  reader
	pointer *reader
	array   [1]*reader
	slice   []reader
	byName  map[string]reader
}

func readersAt(offset int, file string) *readers {
	r := reader{offset, file}
	return &readers{r, new(r), [1]*reader{new(r)}, []reader{r}, map[string]reader{"a": r}}
}

func TestExemptFieldsStayAndOldMemoryIsNotWritten(t *testing.T) {
	src, want := readersAt(2, "source"), readersAt(2, "kept")
	src.slice, src.byName["b"] = append(src.slice, reader{3, "source"}), reader{4, "source"}
	want.slice, want.byName["b"] = append(want.slice, reader{offset: 3}), reader{offset: 4}
	var old readers
	bothWays(t, src, func() *readers { old = *readersAt(1, "kept"); return new(old) }, func(t *testing.T, got *readers) {
		if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(&old, readersAt(1, "kept")) {
			t.Errorf("got %+v, and left %+v", got, old)
		}
	})
}

func TestAPointerAtTheTopIsWrittenInPlace(t *testing.T) {
	type ring struct {
		reader
		next *ring
	}
	src := &ring{reader: reader{2, "source"}}
	src.next = &ring{next: src}
	var old, second *ring
	bothWays(t, &src, func() **ring {
		second = &ring{reader: reader{9, "second"}}
		old = &ring{reader{1, "kept"}, second}
		return new(old)
	}, func(t *testing.T, got **ring) {
		if *got != old || old.reader != (reader{2, "kept"}) || old.next.next != old || old.next.reader != (reader{0, "second"}) || second.offset != 9 {
			t.Errorf("got %+v", *got)
		}
	})
	alias := src
	if err := must(codec.For[*ring]()).Copy(&alias, &src); err != nil || alias == src || alias.next.next != alias {
		t.Errorf("a copy onto the same pointer gave %+v, %v", alias, err)
	}
	bothWays(t, new(*ring), func() **ring { return new(src) }, func(t *testing.T, got **ring) {
		if *got != nil {
			t.Error("nil did not come back")
		}
	})
}

func TestASharedLockStaysShared(t *testing.T) {
	type guarded struct{ mu *sync.Mutex }
	var mu sync.Mutex
	bothWays(t, &guarded{new(sync.Mutex)}, func() *guarded { return &guarded{&mu} }, func(t *testing.T, got *guarded) {
		if got.mu != &mu {
			t.Error("the lock was replaced")
		}
	})
}

// cursor saves its position, and reuses that buffer as hooks do.
type cursor struct {
	path     string
	log      string `df:"-"`
	position []byte
}

var errCursor = errors.New("no position")

func (c *cursor) MarshalBinary() ([]byte, error) {
	if c.position == nil {
		return nil, errCursor
	}
	return c.position, nil
}

func (c *cursor) UnmarshalBinary(data []byte) error {
	if data[0] == '!' {
		return errCursor
	}
	c.position = append(c.position[:0], data...)
	return nil
}

func TestHooks(t *testing.T) {
	src := &cursor{position: []byte("new")}
	var old *cursor
	built := func() *cursor { old = &cursor{"path", "log", []byte("old")}; return old }
	standing, within := cursor{"path", "log", []byte("new")}, cursor{"", "log", []byte("new")}
	bothWays(t, src, built, func(t *testing.T, got *cursor) {
		if !reflect.DeepEqual(*got, standing) {
			t.Errorf("at the top, got %+v", got)
		}
	})
	bothWays(t, &src, func() **cursor { return new(built()) }, func(t *testing.T, got **cursor) {
		if *got != old || !reflect.DeepEqual(*old, standing) {
			t.Errorf("through a pointer at the top, got %+v", *got)
		}
	})
	type both struct {
		inline  cursor
		pointer *cursor
	}
	bothWays(t, &both{*src, src}, func() *both { return &both{*built(), old} }, func(t *testing.T, got *both) {
		if !reflect.DeepEqual(*got, both{within, &within}) || string(old.position) != "old" {
			t.Errorf("further in, got %+v, and left %+v", got, old)
		}
	})
	buf, err := must(codec.For[[]cursor]()).Append([]byte("before"), &[]cursor{*src, {}})
	if !errors.Is(err, errCursor) || string(buf) != "before" {
		t.Errorf("a hook's error gave %q, %v", buf, err)
	}
	wantError(t, convert(&cursor{position: []byte("!")}, new(cursor)), "restoring codec_test.cursor: no position")
	wantError(t, convert(&cursor{position: []byte{}}, new(cursor)), "panic")
}

func TestAnInheritedHookLosesNothing(t *testing.T) {
	type Time struct { // its methods have the names of those that it inherits
		time.Time
		n int
	}
	comesBack(t, Time{time.Unix(1, 0), 2})
	type wrapped struct {
		*Hooked
		n int
	}
	comesBack(t, []wrapped{{&Hooked{Text: "a"}, 1}, {nil, 2}})
}

func TestHandles(t *testing.T) {
	type held = []*ticket
	c, src := must(codec.For[held]()), held{new(ticket), nil}
	var copied, decoded held
	if err := c.Copy(&copied, &src); err != nil || copied[0] != src[0] || copied[1] != nil {
		t.Errorf("copied %v, %v", copied, err)
	}
	data, decoder := must(c.Append(nil, &src)), must(c.Decoder(c.Schema()))
	_, err := decoder.Decode(data, &decoded, func(saved []byte) (unsafe.Pointer, error) {
		if !bytes.Equal(saved, bytes.Repeat([]byte("h"), 200)) {
			t.Errorf("the resolver got %q", saved)
		}
		return unsafe.Pointer(src[0]), nil
	})
	if err != nil || decoded[0] != src[0] || decoded[1] != nil {
		t.Errorf("decoded %v, %v", decoded, err)
	}
	_, err = decoder.Decode(data, &decoded, func([]byte) (unsafe.Pointer, error) { return nil, errors.New("unknown") })
	wantError(t, err, "unknown")
	_, err = decoder.Decode(data, &decoded, nil)
	wantError(t, err, "cannot be restored")
}
