package journal

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dfgen/dfgen/runtime/internal/wire"
)

// Manifest says what a checkpoint's tables mean.
type Manifest struct {
	Dataflow string
	Workers  int
	Parts    []Part
	Tokens   map[string][]byte
}

// Part is one piece of an operator's state.
type Part struct {
	Operator, Text, Name, Shape string
	KeySchema, ValueSchema      []byte
}

const (
	magic       = "dfgenckp"
	version     = 1
	prefixSize  = len(magic) + 4 + 4
	trailerSize = 8 + 4
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// span names a file by what it does: it turns checkpoint from, or nothing if that
// is 0, into checkpoint id.
type span struct{ id, from uint64 }

func (s span) name() string { return fmt.Sprintf("%012d-%012d.checkpoint", s.id, s.from) }

func markName(id uint64) string { return fmt.Sprintf("%012d.committed", id) }

// parseName gives the zero span for a name that the journal would not write.
func parseName(name string) (s span, mark bool) {
	stem, _, _ := strings.Cut(name, ".")
	id, from, _ := strings.Cut(stem, "-")
	// What is no number fails the comparisons below.
	s.id, _ = strconv.ParseUint(id, 10, 63)
	s.from, _ = strconv.ParseUint(from, 10, 63)
	if mark = name == markName(s.id); !mark && (name != s.name() || s.from >= s.id) {
		return span{}, false
	}
	return s, mark
}

// header is all of a file but its changes.
type header struct {
	span
	run  uint64 // random, so that files of different runs are never combined
	time time.Time
	Manifest
}

type file struct {
	header
	changes []byte
}

// appendPrefix adds what starts a file of any version. It has a checksum of its
// own, which tells a newer version from a damaged one.
func appendPrefix(buf []byte) []byte {
	buf = binary.LittleEndian.AppendUint32(append(buf, magic...), version)
	return binary.LittleEndian.AppendUint32(buf, crc32.Checksum(buf, castagnoli))
}

// content gives a file's bytes without copying the changes.
func (h *header) content(changes [][]byte) (content io.Reader, size int64) {
	var readers []io.Reader
	for _, piece := range h.around(changes) {
		readers, size = append(readers, bytes.NewReader(piece)), size+int64(len(piece))
	}
	return io.MultiReader(readers...), size
}

// around gives the pieces of a file, of which the changes are not copied.
func (h *header) around(changes [][]byte) [][]byte {
	head := appendPrefix(nil)
	for _, n := range []uint64{h.id, h.from, h.run, uint64(h.time.UnixNano()), uint64(h.Workers)} {
		head = binary.AppendUvarint(head, n)
	}
	head = binary.AppendUvarint(appendBytes(head, h.Dataflow), uint64(len(h.Parts)))
	for _, p := range h.Parts {
		for _, text := range []string{p.Operator, p.Text, p.Name, p.Shape, string(p.KeySchema), string(p.ValueSchema)} {
			head = appendBytes(head, text)
		}
	}
	head = binary.AppendUvarint(head, uint64(len(h.Tokens)))
	for _, name := range slices.Sorted(maps.Keys(h.Tokens)) {
		head = appendBytes(appendBytes(head, name), h.Tokens[name])
	}
	pieces := append([][]byte{head}, changes...)
	var sum uint32
	var size uint64
	for _, piece := range pieces {
		sum, size = crc32.Update(sum, castagnoli, piece), size+uint64(len(piece))
	}
	return append(pieces, binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(nil, size), sum))
}

// ErrDamaged is in the error for a file that was read and is not as it was written.
var ErrDamaged = errors.New("damaged")

func damaged(s span, how string) error { return fmt.Errorf("%s is %w: %s", s.name(), ErrDamaged, how) }

// parseFile verifies a file. The result refers to data.
func parseFile(s span, data []byte) (*file, error) {
	r := wire.Reader{Rest: data}
	start, found, sum := r.Take(len(magic)), r.Fixed(4), r.Fixed(4)
	if r.Err != nil || string(start) != magic || uint32(sum) != crc32.Checksum(data[:prefixSize-4], castagnoli) {
		return nil, damaged(s, "it does not start as a checkpoint does")
	}
	if found != version {
		return nil, fmt.Errorf("%s has format version %d, and this program reads version %d; build it with a newer dfgen", s.name(), found, version)
	}
	end := len(data) - trailerSize
	if end < prefixSize || binary.LittleEndian.Uint64(data[end:]) != uint64(end) {
		return nil, damaged(s, "it is not as long as it was")
	}
	if binary.LittleEndian.Uint32(data[end+8:]) != crc32.Checksum(data[:end], castagnoli) {
		return nil, damaged(s, "its checksum is wrong")
	}
	r.Rest = data[prefixSize:end]
	f := &file{header: readHeader(&r)}
	if f.changes = r.Rest; r.Err != nil || eachChange(f.changes, len(f.Parts), func(*change) {}) != nil {
		return nil, damaged(s, "its content is malformed")
	}
	if f.span != s {
		return nil, damaged(s, "it was written as "+f.name())
	}
	return f, nil
}

func readHeader(r *wire.Reader) header {
	h := header{span: span{r.Uint(), r.Uint()}, run: r.Uint(), time: time.Unix(0, int64(r.Uint()))}
	h.Workers, h.Dataflow, h.Tokens = r.Below(math.MaxInt32), r.Text(), map[string][]byte{}
	for n := r.Uint(); n > 0 && r.Err == nil; n-- {
		h.Parts = append(h.Parts, Part{r.Text(), r.Text(), r.Text(), r.Text(), copyOf(r.Bytes()), copyOf(r.Bytes())})
	}
	for n := r.Uint(); n > 0 && r.Err == nil; n-- {
		name := r.Text()
		h.Tokens[name] = copyOf(r.Bytes())
	}
	return h
}

// copyOf keeps a manifest from pinning its whole file. It gives nil for nothing.
func copyOf(data []byte) []byte { return append([]byte(nil), data...) }
