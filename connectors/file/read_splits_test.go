package file_test

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dfgen/dfgen/connectors/file"
	"github.com/dfgen/dfgen/connectors/file/internal/readtest"
	"github.com/dfgen/dfgen/runtime/flow"
)

type note struct {
	ID   int
	Text string
}

// notes builds a CSV file, and what reading it should give.
type notes struct {
	text     strings.Builder
	lines    int
	records  []note
	rejected []string
}

func newNotes() *notes {
	n := &notes{}
	n.write(`A title, "with a quote` + "\nid,text\n")
	return n
}

func (n *notes) write(text string) {
	n.text.WriteString(text)
	n.lines += strings.Count(text, "\n")
}

func (n *notes) plain(text string) {
	n.records = append(n.records, note{len(n.records), text})
	n.write(fmt.Sprintf("%d,%s\n", len(n.records)-1, text))
}

func (n *notes) quoted(text string) {
	n.plain(`"` + strings.ReplaceAll(text, `"`, `""`) + `"`)
	n.records[len(n.records)-1].Text = text
}

func (n *notes) bad() {
	n.rejected = append(n.rejected, fmt.Sprintf(`lines.txt:%d: column "id": "line %[1]d"`, n.lines+1))
	n.write(fmt.Sprintf("line %d,\"\n\"\n", n.lines+1))
}

func (n *notes) padTo(size int) {
	for left := size - n.text.Len(); left > 0; left = size - n.text.Len() {
		if left -= len(fmt.Sprint(len(n.records), ",\n")); left > 2000 {
			left = 1000
		}
		n.plain(strings.Repeat("p", left))
	}
}

func (n *notes) check(t *testing.T, got outcome[note]) {
	t.Helper()
	must(t, got.err)
	slices.SortFunc(got.records, func(a, b note) int { return a.ID - b.ID })
	if !slices.Equal(got.records, n.records) || len(got.rejected) != len(n.rejected) {
		t.Fatalf("got %d records and %d rejected, want %d and %d, or the records differ", len(got.records), len(got.rejected), len(n.records), len(n.rejected))
	}
	all := strings.Join(got.rejected, "\n")
	for _, want := range n.rejected {
		if !strings.Contains(all, want) {
			t.Fatalf("nothing was rejected with %s: %.500s", want, all)
		}
	}
}

func TestQuotesOnSplitBoundaries(t *testing.T) {
	for shift := range 30 {
		n := newNotes()
		n.padTo(splitBytes - shift)
		n.quoted("\n\"\n7,x\n")
		n.bad()
		n.plain(`5"`)
		n.check(t, readAll(t, file.CSV[note](tempFile(t, n.text.String())), 2))
	}
}

// Nothing near a boundary tells these lines from rows.
func TestQuotedCellThatCoversWholeSplits(t *testing.T) {
	n := newNotes()
	n.quoted(strings.Repeat("1,"+strings.Repeat("x", 100)+"\n", 2*splitBytes/100))
	n.bad()
	n.padTo(4*splitBytes + 100)
	n.bad()
	n.check(t, readAll(t, file.CSV[note](tempFile(t, n.text.String())), 3))
}

func randomNotes(size int) *notes {
	random := rand.New(rand.NewPCG(7, 8))
	pieces := []string{"\n", `"`, ",", "\n1,", `,"`, strings.Repeat("x", 200)}
	n := newNotes()
	for n.text.Len() < size {
		var text strings.Builder
		for range random.IntN(1 << random.IntN(10)) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		n.quoted(text.String())
		if n.plain(`a " b`); random.IntN(20) == 0 {
			n.bad()
		}
	}
	return n
}

func TestRandomQuotesAtAnyWorkerCount(t *testing.T) {
	n := randomNotes(3 * splitBytes)
	path := tempFile(t, n.text.String())
	for _, workers := range []int{1, 4} {
		n.check(t, readAll(t, file.CSV[note](path), workers))
	}
}

func TestCSVAgreesWithEncodingCSV(t *testing.T) {
	type triple struct{ A, B, C string }
	random := rand.New(rand.NewPCG(13, 14))
	pieces := []string{"a", "eight bytes", `"`, ",", "\n", " x", "é", "'y", "#"}
	want := make([]triple, 20_000)
	var text strings.Builder
	w := csv.NewWriter(&text)
	must(t, w.Write([]string{"a", "b", "c"}))
	for i := range want {
		cells := []string{"", "", "z"}
		for range random.IntN(8) {
			cells[random.IntN(3)] += pieces[random.IntN(len(pieces))]
		}
		want[i], w.UseCRLF = triple{cells[0], cells[1], cells[2]}, random.IntN(2) == 0
		must(t, w.Write(cells))
	}
	w.Flush()
	readCSV[triple](t, text.String()).is(t, want)
}

func TestEvidenceInAnotherSplit(t *testing.T) {
	padding := strings.Repeat("x", 4000)
	for _, c := range []struct {
		top, row string
		read     func(string, ...file.ReadOption) file.RecordInput[sale]
	}{
		{"itemid;name;price;day\n", "1;%s;%s;%s\n", file.CSV[sale]},
		{"", `{"itemid":1,"name":%q,"price":1234,"x":%q,"day":%q}` + "\n", file.JSONL[sale]},
	} {
		rows := 2 * splitBytes / len(padding)
		path := tempFile(t, c.top+strings.Repeat(fmt.Sprintf(c.row, padding, "1.234", "03/04/2024"), rows)+
			fmt.Sprintf(c.row, "", "0,5", "03/25/2024")+fmt.Sprintf(c.row, "", "1", "25/03/2024"))
		got := readAll(t, c.read(path), 3)
		got.records = slices.DeleteFunc(got.records, func(s sale) bool { return s.Name == "" })
		got.is(t, slices.Repeat([]sale{{ItemID: 1, Name: padding, Price: 1234, Day: day(2024, 3, 4)}}, rows),
			fmt.Sprintf("lines.txt:%d: ", rows+2+strings.Count(c.top, "\n")))
	}
}

// resumeOnce restores an input's splits, lets each be called so many times, and saves them again.
func resumeOnce[T any, S textSplit[T]](t *testing.T, input textInput[S], cursors map[string][]byte, calls int) outcome[T] {
	splits, err := input.Splits(t.Context())
	if err != nil {
		return outcome[T]{err: err}
	}
	var bodies []readtest.Split
	for _, split := range splits {
		if cursor, saved := cursors[split.Name()]; saved {
			if err := split.UnmarshalBinary(cursor); err != nil {
				return outcome[T]{err: err}
			}
		}
		left := calls
		bodies = append(bodies, &erased{
			next: func(c *flow.Control) any {
				if left--; left < 0 {
					c.Stop()
					return nil
				}
				return split.Next(c)
			},
			close: func() (err error) {
				if cursors[split.Name()], err = split.MarshalBinary(); err != nil {
					return err
				}
				return split.Close()
			},
		})
	}
	return runSplits[T](t, 1, bodies)
}

// resumeOften reads an input to its end in many runs.
func resumeOften[T any, S textSplit[T]](t *testing.T, input textInput[S], calls int) (all outcome[T]) {
	cursors := map[string][]byte{}
	resumeOnce(t, input, cursors, 0)
	for {
		got := resumeOnce(t, input, cursors, calls)
		if must(t, got.err); len(got.records)+len(got.rejected) == 0 {
			return all
		}
		all.records, all.rejected = append(all.records, got.records...), append(all.rejected, got.rejected...)
	}
}

func TestResume(t *testing.T) {
	large, small := randomNotes(2*splitBytes+1000), randomNotes(100_000)
	large.check(t, resumeOften(t, file.CSV[note](tempFile(t, large.text.String())), 97))
	small.check(t, resumeOften(t, file.CSV[note](tempFile(t, gzipped(t, small.text.String()))), 1))
	for _, text := range []string{"\uFEFFa\n\nb", zstded(t, "a\r\n\r\nb")} {
		resumeOften(t, file.Lines(tempFile(t, text)), 1).is(t, []string{"a", "", "b"})
	}
	resumeOften(t, file.JSONL[int](tempFile(t, "1\n\nx\n2")), 1).is(t, []int{1, 2}, "lines.txt:3: invalid JSON")
}

func TestResumeRefusesAChangedFile(t *testing.T) {
	path, cursors := tempFile(t, "a\nb\n"), map[string][]byte{}
	resumeOnce(t, file.Lines(path), cursors, 1).is(t, []string{"a"})
	wantError(t, resumeOnce(t, file.Lines(path, file.Follow()), cursors, 1).err, "set file.Follow as it was")
	must(t, os.Chtimes(write(t, path, "c\nd\n"), time.Time{}, time.Now().Add(time.Second)))
	wantError(t, resumeOnce(t, file.Lines(path), cursors, 1).err, path+" has changed")
	cursors[path+"@0"][0]++
	wantError(t, resumeOnce(t, file.Lines(path), cursors, 1).err, "of another version")
}

func TestStandardInput(t *testing.T) {
	before := os.Stdin
	t.Cleanup(func() { os.Stdin = before })
	feed := func(text string) {
		r, w, err := os.Pipe()
		must(t, err)
		t.Cleanup(func() { must(t, r.Close()) })
		_, err = w.WriteString(text)
		must(t, err)
		must(t, w.Close())
		os.Stdin = r
	}
	feed(gzipped(t, "Sales\n"+cleanCSV+"3,,1,03/04/2024\n3,,1,25/04/2024\n3,,1,03/04/2024\n"))
	readAll(t, file.CSV[sale]("-"), 2).is(t,
		append(slices.Clone(cleanSales), sale{ItemID: 3, Price: 1, Day: day(2024, 4, 25)}, sale{ItemID: 3, Price: 1, Day: day(2024, 4, 3)}),
		`-:6: column "day": "03/04/2024" could have the day or the month first`)
	feed("a\n")
	wantError(t, resumeOnce(t, file.Lines("-"), map[string][]byte{}, 0).err, "cannot be read again")
}

func TestFewAllocationsPerRecord(t *testing.T) {
	const rows = 100_000
	path := tempFile(t, "itemid,name,price,day\n"+strings.Repeat("12,a name,1.25,2024-03-04 10:00:00\n", rows))
	if allocations := testing.AllocsPerRun(1, func() { must(t, readtest.Strict(path, func(sale) {}).Run(t.Context())) }); allocations > rows/50 {
		t.Errorf("%d rows took %.0f allocations", rows, allocations)
	}
}
