package codec_test

import (
	"testing"
	"time"

	"github.com/dfgen/dfgen/runtime/internal/codec"
)

type event struct {
	User  string
	At    time.Time
	Bytes int64
	Score float64
}

type session struct {
	Pages []string
	Total int
}

func TestAppendDoesNotAllocate(t *testing.T) {
	c, value, buf := must(codec.For[event]()), &event{User: "a", At: time.Now()}, make([]byte, 0, 100)
	if n := testing.AllocsPerRun(10, func() { must(c.Append(buf, value)) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkCodec(b *testing.B) {
	benchmark(b, "int", 12345)
	benchmark(b, "string", "a word")
	benchmark(b, "event", event{"somebody", time.Now(), 1500, 0.5})
	benchmark(b, "session", session{[]string{"a", "b", "c"}, 3})
	benchmark(b, "map", map[string]int{"a": 1, "b": 2, "c": 3})
}

func benchmark[T any](b *testing.B, name string, value T) {
	c, decoder, data := must(codec.For[T]()), decoderOf[T](), encode(value)
	var into T
	b.Run(name+"/append", func(b *testing.B) {
		for b.Loop() {
			data, _ = c.Append(data[:0], &value)
		}
	})
	b.Run(name+"/copy", func(b *testing.B) {
		for b.Loop() {
			_ = c.Copy(&into, &value)
		}
	})
	b.Run(name+"/decode", func(b *testing.B) {
		for b.Loop() {
			_, _ = decoder.Decode(data, &into, nil)
		}
	})
}
