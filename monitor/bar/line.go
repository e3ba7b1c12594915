package bar

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/dfgen/dfgen/runtime/flow"
)

type sample struct {
	elapsed time.Duration
	done    int64
}

type samples []sample

// rate adds a sample, and gives the rate over the last few seconds. It leaves out
// what was done before the first, which may come from a checkpoint.
func (s *samples) rate(now sample) float64 {
	const kept = int(10 * time.Second / period)
	*s = append((*s)[max(len(*s)-kept, 0):], now)
	if first := (*s)[0]; now.elapsed > first.elapsed {
		return float64(now.done-first.done) / (now.elapsed - first.elapsed).Seconds()
	}
	return 0
}

// line gives exactly so many columns, such as
//
//	42% [=======>          ] 420 MB of 1.0 GB, 85 MB/s, 7s left
func line(read flow.Progress, rate float64, width int) string {
	const (
		narrowest, widest = 10, 40
		longestText       = 52
		longestWait       = 1000 * time.Hour
	)
	amount := func(n int64) string { return humanize.Bytes(uint64(n)) }
	if read.Unit == flow.Records {
		amount = humanize.Comma
	}
	share := float64(read.Done) / float64(read.Total)
	text := amount(read.Done) + " of " + amount(read.Total)
	if left := float64(read.Total-read.Done) / rate; rate > 0 && left < longestWait.Seconds() {
		text += fmt.Sprintf(", %s/s, %v left", amount(int64(rate+0.5)), time.Duration(left+1)*time.Second)
	}
	if room := min(width-max(len(text), longestText)-len("100% [] "), widest); room >= narrowest {
		text = fmt.Sprintf("[%-*s] %s", room, strings.Repeat("=", int(share*float64(room-1)))+">", text)
	}
	return fmt.Sprintf("%-*.*s", width, width, fmt.Sprintf("%3d%% %s", int(share*100), text))
}
