package journal_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/dfgen/dfgen/runtime/checkpoint"
	"github.com/dfgen/dfgen/runtime/internal/journal"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got error %v, want one with %q", err, part)
		}
	}
}

func manifest(id uint64) journal.Manifest {
	return journal.Manifest{
		Dataflow: "Totals", Workers: 2,
		Parts: []journal.Part{
			{Operator: "counts", Text: "count()", Name: "groups", Shape: "keyed", KeySchema: []byte("k"), ValueSchema: []byte("v")},
			{Operator: "lines", Name: "cursor\xff"},
		},
		Tokens: map[string][]byte{"out": fmt.Append(nil, id)},
	}
}

// model is the plainest account of what the tables hold.
type model struct {
	pairs  map[journal.Table]map[string]string
	values map[journal.Table][]string
}

func newModel() *model {
	return &model{map[journal.Table]map[string]string{}, map[journal.Table][]string{}}
}

// change makes the same random changes to the model and to some deltas.
func (m *model) change(random *rand.Rand, changes, valueSize int) []*journal.Delta {
	deltas := []*journal.Delta{{}}
	for range changes {
		if random.IntN(8) == 0 {
			deltas = append(deltas, new(journal.Delta))
		}
		d := deltas[len(deltas)-1]
		t := journal.Table{Part: random.Uint32N(2), Worker: random.Uint32N(2), Slot: [4]uint64{3: random.Uint64N(2) << 63}}
		key, value := strings.Repeat("k", random.IntN(6)), strings.Repeat(fmt.Sprint(random.IntN(10)), random.IntN(valueSize))
		switch n := random.IntN(20); {
		case n < 10:
			d.Put(t, []byte(key), []byte(value))
			if m.pairs[t] == nil {
				m.pairs[t] = map[string]string{}
			}
			m.pairs[t][key] = value
		case n < 15:
			d.Delete(t, []byte(key))
			delete(m.pairs[t], key)
		case n < 19:
			d.Append(t, []byte(value))
			m.values[t] = append(m.values[t], value)
		default:
			d.Drop(t)
			delete(m.pairs, t)
			delete(m.values, t)
		}
	}
	return deltas
}

// String gives what describe should give of a snapshot.
func (m *model) String() string {
	tables := slices.AppendSeq(slices.Collect(maps.Keys(m.pairs)), maps.Keys(m.values))
	slices.SortFunc(tables, func(a, b journal.Table) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	var text []byte
	for _, t := range slices.Compact(tables) {
		var pairs [][2]string
		for _, key := range slices.Sorted(maps.Keys(m.pairs[t])) {
			pairs = append(pairs, [2]string{key, m.pairs[t][key]})
		}
		if len(pairs)+len(m.values[t]) > 0 {
			text = fmt.Appendf(text, "%v %s %d %s\n", t, pairs, len(m.values[t]), m.values[t])
		}
	}
	return string(text)
}

func describe(s *journal.Snapshot) string {
	var text []byte
	for _, t := range s.Tables {
		var pairs [][2][]byte
		for _, p := range t.Pairs {
			pairs = append(pairs, [2][]byte{p.Key, p.Value})
		}
		text = fmt.Appendf(text, "%v %s %d %s\n", t.Table, pairs, len(t.Values), t.Values)
	}
	return string(text)
}

func open(t testing.TB, store checkpoint.Store) (*journal.Journal, *journal.Snapshot) {
	t.Helper()
	j, snapshot, err := journal.Open(t.Context(), store)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = j.Close() })
	return j, snapshot
}

func restore(t testing.TB, store checkpoint.Store) (*journal.Snapshot, error) {
	j, snapshot, err := journal.Open(t.Context(), store)
	if err != nil {
		return nil, err
	}
	return snapshot, j.Close()
}

func filesIn(dir string) map[string][]byte {
	files := map[string][]byte{}
	for _, entry := range must(os.ReadDir(dir)) {
		files[entry.Name()] = must(os.ReadFile(filepath.Join(dir, entry.Name())))
	}
	return files
}
