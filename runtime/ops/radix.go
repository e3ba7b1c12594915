package ops

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/dfgen/dfgen/runtime/internal/pages"
)

// Lead gives the part of a value that its order goes by first, so that a long
// sort can do without most comparisons. At most one of the two is set.
type Lead[F any] struct {
	LeadNumber func(F) uint64
	LeadText   func(F) string
}

// IntLead gives an integer's LeadNumber.
func IntLead(n int64) uint64 { return uint64(n) ^ 1<<63 }

// FloatLead gives a float's LeadNumber. NaN is the least, and both zeros are equal.
func FloatLead(f float64) uint64 {
	switch {
	case f >= 0:
		return math.Float64bits(f) | 1<<63
	case f < 0:
		return ^math.Float64bits(f)
	}
	return 0
}

// TimeLead gives a time's LeadNumber.
func TimeLead(t time.Time) uint64 { return IntLead(int64(t.Sub(time.Unix(0, 0)))) }

const (
	// longSort is the least number of records for which radixSort pays.
	longSort = 128
	// shortRun is the most tickets that are sorted by insertion.
	shortRun = 24
	// widestDigit is in bits. With more, the places that a pass writes to outgrow the cache.
	widestDigit = 10
	// longestLead is how many bytes of a text are sorted by radix.
	longestLead = 64
	// mostReused is the most records for which a sort keeps its working memory.
	mostReused = 1 << 12
)

// ticket stands for a record while it is sorted.
type ticket struct {
	word  uint64
	index int
}

// radixRoom is a sort's working memory, so that a time allocates nothing.
type radixRoom[F, T any] struct {
	tickets []ticket
	records []Ranked[F, T]
}

// sort gives the records in order. Unless they are very many, that is in place.
func (r *radixRoom[F, T]) sort(lead Lead[F], records []Ranked[F, T], compare func(a, b Ranked[F, T]) int) []Ranked[F, T] {
	n := len(records)
	if slices.IsSortedFunc(records, compare) {
		return records
	}
	if n > mostReused {
		return radixSort(lead, records, pages.Make[Ranked[F, T]](n, n), pages.Make[ticket](2*n, 2*n), compare)
	}
	r.tickets, r.records = pages.Grow(r.tickets, 2*n), pages.Grow(r.records, n)
	sorted := radixSort(lead, records, r.records[:n], r.tickets[:2*n], compare)
	copy(records, sorted)
	clear(sorted)
	return records
}

// radixSort puts the records in order in sorted, with two tickets for each. It compares only those whose leads are equal.
func radixSort[F, T any](lead Lead[F], records, sorted []Ranked[F, T], room []ticket, compare func(a, b Ranked[F, T]) int) []Ranked[F, T] {
	tickets, spare := room[:len(records)], room[len(records):]
	for i := range tickets {
		if tickets[i].index = i; lead.LeadNumber != nil {
			tickets[i].word = lead.LeadNumber(records[i].By)
		}
	}
	if lead.LeadNumber != nil {
		sortTickets(tickets, spare)
	} else {
		sortByText(tickets, spare, 0, func(i int) string { return lead.LeadText(records[i].By) })
	}
	for i, t := range tickets {
		sorted[i] = records[t.index]
	}
	eachTie(tickets, func(from, to int) { slices.SortFunc(sorted[from:to], compare) })
	// Two times compare by their monotonic readings if they have them, which can disagree with the clock's.
	if lead.LeadNumber != nil && !slices.IsSortedFunc(sorted, compare) {
		slices.SortFunc(sorted, compare)
	}
	return sorted
}

// eachTie gives the bounds of each run of several tickets with one word. It may then change those.
func eachTie(tickets []ticket, visit func(from, to int)) {
	for from, to := 0, 1; to <= len(tickets); to++ {
		if to < len(tickets) && tickets[to].word == tickets[from].word {
			continue
		}
		if to-from > 1 {
			visit(from, to)
		}
		from = to
	}
}

// sortByText orders tickets whose texts agree before an offset. Neighbours are
// left with equal words if it cannot tell them apart.
func sortByText(tickets, spare []ticket, offset int, textOf func(index int) string) {
	longest := 0
	for i := range tickets {
		text := textOf(tickets[i].index)
		longest, tickets[i].word = max(longest, len(text)), wordAt(text, offset)
	}
	sortTickets(tickets, spare)
	if offset += 8; offset < min(longest, longestLead) {
		eachTie(tickets, func(from, to int) { sortByText(tickets[from:to], spare[from:to], offset, textOf) })
	}
}

func wordAt(text string, offset int) uint64 {
	if len(text) >= offset+8 {
		return bits.ReverseBytes64(load8(text[offset:]))
	}
	var padded [8]byte
	copy(padded[:], text[min(offset, len(text)):])
	return binary.BigEndian.Uint64(padded[:])
}

// sortTickets orders by word, from the highest bit in which any differ.
func sortTickets(tickets, spare []ticket) {
	if len(tickets) <= shortRun {
		for i, next := range tickets {
			for ; i > 0 && tickets[i-1].word > next.word; i-- {
				tickets[i] = tickets[i-1]
			}
			tickets[i] = next
		}
		return
	}
	var differing uint64
	for _, t := range tickets {
		differing |= t.word ^ tickets[0].word
	}
	if differing != 0 {
		sortByDigit(tickets, spare, bits.Len64(differing))
	}
}

func sortByDigit(tickets, spare []ticket, length int) {
	width := min(length, bits.Len(uint(len(tickets)))-1, widestDigit)
	shift, mask := uint(length-width)&63, uint64(1)<<width-1
	var room [1 << widestDigit]int
	ends := room[:mask+1]
	for _, t := range tickets {
		ends[t.word>>shift&mask]++
	}
	total := 0
	for digit, count := range ends {
		ends[digit], total = total, total+count
	}
	for _, t := range tickets {
		end := &ends[t.word>>shift&mask]
		spare[*end], *end = t, *end+1
	}
	copy(tickets, spare)
	start := 0
	for _, end := range ends {
		if end-start > 1 && shift > 0 {
			sortTickets(tickets[start:end], spare[start:end])
		}
		start = end
	}
}
