package publish

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
)

// names are those of one output's files. For out.csv.gz:
//
//	out-000000007.csv.gz                 part 7
//	.out.csv.gz.RUN.000000007.staged     part 7, durable and waiting for its checkpoint
//	.out.csv.gz.RUN.RANDOM.tmp           a draft
//	.out.csv.gz.12-6.committed           checkpoint 12 was the last with output, up to part 6
//
// The last is what remains known once users have moved the parts away. It holds the RUN that made it.
type names struct {
	path      string
	stem, ext string // of parts
}

const (
	digits       = 9
	stagedSuffix = ".staged"
	tempSuffix   = ".tmp"
	markSuffix   = ".committed"
	markFormat   = "%d-%d"
	runFormat    = "%d-%x"
)

// run identifies a run with checkpoints, so that no two use the same hidden name.
// The zero value is any other run, or that of a token of version 1, and is left out of names.
type run struct {
	From uint64 // the checkpoint that it resumed
	ID   uint64
}

func (r run) String() string { return fmt.Sprintf(runFormat, r.From, r.ID) }

// mark says how far output has been committed.
type mark struct{ checkpoint, last uint64 }

// hidden starts the names that belong to the output, and that no pattern for its extension matches.
func (n names) hidden() string {
	dir, base := filepath.Split(n.path)
	return dir + "." + base + "."
}

func (n names) of(r run) string {
	if r == (run{}) {
		return n.hidden()
	}
	return n.hidden() + r.String() + "."
}

func (n names) visible(number uint64) string {
	return fmt.Sprintf("%s%0*d%s", n.stem, digits, number, n.ext)
}

func (n names) staged(r run, number uint64) string {
	return fmt.Sprintf("%s%0*d%s", n.of(r), digits, number, stagedSuffix)
}

func (n names) temporary(r run) string {
	return fmt.Sprintf("%s%016x%s", n.of(r), rand.Uint64(), tempSuffix)
}

func (n names) markPath(m mark) string {
	return n.hidden() + fmt.Sprintf(markFormat, m.checkpoint, m.last) + markSuffix
}

func (n names) pattern() string { return n.stem + "*" + n.ext }

// partIn gives 0 for a path that is not a visible part's.
func (n names) partIn(path string) uint64 {
	number, _ := strconv.ParseUint(strings.TrimSuffix(strings.TrimPrefix(path, n.stem), n.ext), 10, 64)
	if path != n.visible(number) {
		return 0
	}
	return number
}

func (n names) markIn(path string) (m mark, ok bool) {
	_, err := fmt.Sscanf(strings.TrimPrefix(path, n.hidden()), markFormat, &m.checkpoint, &m.last)
	return m, err == nil && path == n.markPath(m)
}

// unfinished is a draft or a staged part.
type unfinished struct {
	path   string
	run    run
	number uint64 // 0 for a draft
}

func (n names) unfinishedIn(path string) (unfinished, bool) {
	u := unfinished{path: path}
	if _, err := fmt.Sscanf(strings.TrimPrefix(path, n.hidden()), runFormat, &u.run.From, &u.run.ID); err != nil {
		u.run = run{}
	}
	digits, suffix, _ := strings.Cut(strings.TrimPrefix(path, n.of(u.run)), ".")
	var err error
	switch "." + suffix {
	case stagedSuffix:
		u.number, err = strconv.ParseUint(digits, 10, 64)
	case tempSuffix:
		_, err = strconv.ParseUint(digits, 16, 64)
	default:
		return u, false
	}
	return u, err == nil
}
