package text

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
)

func TestNormalisedKeysMeet(t *testing.T) {
	type group struct {
		output, key string
		at          flow.Time
	}
	var lines []fixture.Timed[string]
	totals := map[group]int64{}
	for i, n := range fixture.Numbers(600) {
		line := fmt.Sprintf(" The\u00a0the, THE. Été\tw%d W%d, ", n.Record, i) // most words are new, so combining stops and starts
		if i%100 < 50 {
			line = "A a, a A a A a"
		}
		lines = append(lines, fixture.At(n.At, line)...)
		for word := range strings.FieldsSeq(line) {
			lower, bare := strings.ToLower(word), strings.ToLower(strings.Trim(word, marks))
			totals[group{"lower", lower, n.At}]++
			totals[group{"sized", lower, n.At}]++
			totals[group{"bare", bare, n.At}]++
			totals[group{"longest", bare, n.At}] = max(totals[group{"longest", bare, n.At}], int64(len(word)))
			for _, key := range []string{strings.ToUpper(word), lower, word} {
				totals[group{"merged", key, n.At}]++
			}
		}
	}
	want := map[string][]fixture.Timed[tally]{}
	for g, total := range totals {
		want[g.output] = append(want[g.output], fixture.At(g.at, tally{Key: g.key, Value: total})...)
	}
	harness.GivesEach(t, Counted, lines, harness.AnyOrder, want)
}

func TestAFoldSeesSpellingsInTheirOrder(t *testing.T) {
	words := slices.Repeat([]string{"ab", "Ab", "AB", "ab", "aB"}, 40)
	harness.OnWorkers(t, func(t *testing.T, on harness.Env) {
		var got string
		on.Run(Joined(words, func(all string) { got += all }))
		harness.Equal(t, "spellings", got, strings.Join(words, ""))
	})
}
