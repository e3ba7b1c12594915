package joins

import (
	"testing"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
)

func TestAJoinKeepsEveryFieldThatIsRead(t *testing.T) {
	numbers, want, greatest := fixture.Numbers(200), outputs{}, map[number]int{}
	for _, a := range numbers {
		add := func(output string, n int) { want[output] = append(want[output], fixture.At(a.At, n)...) }
		for _, b := range numbers {
			left, right := itemOf(a.Record), itemOf(b.Record)
			if a.At != b.At || left.id != right.id {
				continue
			}
			add("key", left.id)
			add("promoted", left.id+right.y)
			add("method", left.total()+len(right.name)*right.price)
			add("failed", right.price)
			if left.price%3 == 0 {
				add("filtered", left.x)
			} else {
				greatest[b] = max(greatest[b], left.y)
			}
		}
	}
	for b, y := range greatest {
		want["rest"] = append(want["rest"], fixture.At(b.At, y)...)
	}
	harness.GivesEach(t, Narrowed, numbers, harness.AnyOrder, want)
}

func TestADistinctIsSentEachKeyAtItsFirstTime(t *testing.T) {
	numbers, want := fixture.Numbers(3000), outputs{}
	seenAt, seen := map[number]bool{}, map[int]bool{}
	for _, n := range numbers {
		if n.Record = n.Record%300 - 10; !seenAt[n] {
			seenAt[n], want["each"] = true, append(want["each"], n)
		}
		if !seen[n.Record] {
			seen[n.Record], want["all"] = true, append(want["all"], n)
		}
	}
	harness.GivesEach(t, Sifted, numbers, harness.AnyOrder, want)
}
