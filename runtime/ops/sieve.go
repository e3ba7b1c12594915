package ops

import (
	"github.com/dfgen/dfgen/runtime/internal/pages"
	"github.com/dfgen/dfgen/runtime/lattice"
)

const (
	// sievedKeys keeps a sieve small enough to stay in the cache.
	sievedKeys = 1 << 25
	// sparsestSieve is the most words that a sieve has for each key that it has passed.
	sparsestSieve = 8
)

// Sieve spares a distinct the small integer keys that one loop has sent it already.
type Sieve struct {
	sent    []uint64 // a bit for each key
	passed  int
	highest uint64       // of the keys that lacked a bit, and could have one
	at      lattice.Time // at or after each sending, and in the same scope
}

// Begin sets the time of the keys that follow, for a distinct whose state spans
// the times that share their first scope coordinates.
func (s *Sieve) Begin(at lattice.Time, scope int) {
	if !s.at.LessEq(at) || s.at.Prefix(scope) != at.Prefix(scope) {
		if len(s.sent) > sparsestSieve*s.passed {
			s.sent = nil
		}
		clear(s.sent)
		s.passed, s.highest = 0, 0
	}
	if words := int(s.highest/64) + 1; words > len(s.sent) && words <= sparsestSieve*s.passed {
		s.sent = pages.Extend(s.sent, words)
	}
	s.at = at
}

// Passes reports whether a key must be sent.
func (s *Sieve) Passes(key uint64) bool {
	if key/64 < uint64(len(s.sent)) {
		word, bit := &s.sent[key/64], uint64(1)<<(key%64)
		if *word&bit != 0 {
			return false
		}
		*word |= bit
	} else if key < sievedKeys {
		s.highest = max(s.highest, key)
	}
	s.passed++
	return true
}
