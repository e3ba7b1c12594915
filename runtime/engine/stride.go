package engine

import (
	"math"
	"time"
)

// stride hands a loop its batches in parts, until the loop has shown itself quick. One
// that takes long over each record would otherwise look stuck, and be late to stop.
type stride struct{ most int }

// quickPart is the time within which a part earns a longer one.
const quickPart = 25 * time.Millisecond

func (s *stride) cuts(records int) bool { return records > max(s.most, 1) }

func (s *stride) lift() { s.most = math.MaxInt }

// walk calls read for each part of so many records.
func (s *stride) walk(n *Node, records int, read func(from, to int)) {
	if n.Worker.run.simulator != nil {
		s.lift() // a replay must not depend on the clock
	}
	s.most = max(s.most, 1)
	for from := 0; from < records; {
		if from > 0 {
			n.Worker.CheckRun()
		}
		size, start := min(s.most, records-from), time.Now()
		read(from, from+size)
		from, n.calls = from+size, n.calls+1
		if size == s.most && time.Since(start) < quickPart {
			if s.most *= 4; s.most >= maxBatch {
				s.lift()
			}
		}
	}
}
