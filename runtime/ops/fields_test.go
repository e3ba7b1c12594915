package ops_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dfgen/dfgen/runtime/ops"
)

func TestFieldsAgreesWithPackageStrings(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{
		" ", "a", "word", "\t", "\r\n", "\u0085", "\u00a0", "\u1680", "\u2003", "\u3000", "é", "語", "\u200b", "😀",
		"\xc2", "\x85", "\xe2\x80", "\xa0", strings.Repeat("x", 61), strings.Repeat(" ", 62),
	}
	for range 20_000 {
		var text []byte
		kinds := 2 + random.IntN(len(pieces)-1)
		for range random.IntN(1 << random.IntN(8)) {
			if text = append(text, pieces[random.IntN(kinds)]...); random.IntN(10) == 0 {
				text = append(text, byte(random.Uint32()))
			}
		}
		if got, want := slices.Collect(ops.Fields(string(text))), strings.Fields(string(text)); !slices.Equal(got, want) {
			t.Fatalf("%q has the fields\n%q, not\n%q", text, want, got)
		}
	}
}
