package across

import (
	"context"
	"errors"
	"net/netip"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/flowtest"
	"github.com/dfgen/dfgen/runtime/peers"
)

func visits() (splits []*List[Visit], totals map[Visitor]int) {
	splits, totals = []*List[Visit]{{}, {}, {}}, map[Visitor]int{}
	for i := range 300 {
		from := netip.AddrFrom4([4]byte{192, 0, 2, byte(i % 7)})
		v := Visit{Visitor{from, netip.MustParseAddrPort("[2001:db8::1%eth0]:80"), time.Unix(int64(i%2), 0)}, &Page{Body: strings.Repeat("x", i)}}
		if i%3 == 0 {
			v.Page.Links = map[string]int{"a": 1, "b": 2}
		}
		if i%100 == 1 {
			v.Page.Body = strings.Repeat("y", peers.MaxFrame+i)
		}
		splits[i%3].Records = append(splits[i%3].Records, v)
		totals[v.Visitor] += v.Page.Size()
	}
	return splits, totals
}

func TestRecordsOfAnySizeArriveWholeAndOnlyProcessZeroCallsTheSink(t *testing.T) {
	got := []map[Visitor]int{{}, {}, {}}
	harness.Must(t, errors.Join(overGRPC(t, 3, func(index int) *flow.Dataflow {
		splits, _ := visits()
		return Visits(splits, func(total flow.Keyed[Visitor, int]) { got[index][total.Key] = total.Value })
	})...))
	_, want := visits()
	harness.Equal(t, "totals", got, []map[Visitor]int{want, {}, {}})
}

func TestARecordThatIsKeptIsNotOverwrittenByLaterOnes(t *testing.T) {
	pages := make([]*Page, 300)
	for i := range pages {
		pages[i] = &Page{Body: strconv.Itoa(i), Links: map[string]int{strconv.Itoa(i): i}}
	}
	simulate(t, 12, func(t *testing.T, s *flowtest.Schedule) {
		var got []*Page
		_, err := s.RunAcross(t.Context(), func() *flow.Dataflow { return Pages(pages, func(p *Page) { got = append(got, p) }) })
		harness.Must(t, err)
		harness.Equal(t, "the pages", got, pages)
	})
}

func TestRecordsThatCannotCrossAreRefusedByName(t *testing.T) {
	allSay(t, overGRPC(t, 2, func(int) *flow.Dataflow { return Boxes(make([]Box, 9), func(Box) {}) }),
		"across.df:", "must go to another process", "Box.Content is an interface")
}

func TestKeysThatAreAddressesAreRefused(t *testing.T) {
	allSay(t, overGRPC(t, 2, func(int) *flow.Dataflow {
		pages := make([]*Page, 200)
		for i := range pages {
			pages[i] = new(Page)
		}
		return Addresses(pages, func(flow.Keyed[*Page, int64]) {})
	}), "count: its records must go to another process", "a pointer in a key")
}

func TestInputsThatDifferAreRefused(t *testing.T) {
	allSay(t, overGRPC(t, 2, func(index int) *flow.Dataflow { return Hoarded(make([]int, 1+index)) }), "input: its splits differ between processes", "other names or sizes")
	allSay(t, overGRPC(t, 2, func(index int) *flow.Dataflow { return Counted([]*Counter{{}, {}}[index:]) }), "process 0 has 2", "process 1 has 1")
}

func TestEachProcessReadsItsOwnFeedAndHasItsOwnProbe(t *testing.T) {
	var totals []int
	probes := make([]flow.Probe, 3)
	harness.Must(t, errors.Join(overGRPC(t, 3, func(index int) *flow.Dataflow {
		feed := new(flow.Feed[int])
		go func() {
			defer feed.Close()
			for epoch := range uint64(3) {
				err := errors.Join(feed.Send(t.Context(), 1<<index*int(epoch+1)), feed.Advance(epoch+1), probes[index].Wait(t.Context(), flow.At(epoch)))
				if err != nil {
					t.Error(err)
				}
			}
		}()
		return Fed(feed, func(total int) { totals = append(totals, total) }, &probes[index])
	})...))
	harness.Equal(t, "totals", totals, []int{7, 14, 21})
}

func TestASlowReaderInAnotherProcessSlowsTheInput(t *testing.T) {
	const records, mostAhead = 600_000, 200_000
	flowtest.Run(t, func(t *testing.T, s *flowtest.Schedule) {
		var given, taken atomic.Int64
		_, err := s.RunAcross(t.Context(), func() *flow.Dataflow {
			return Paced([]*Counter{{Last: records, Given: &given}}, func(int) error {
				if taken.Add(1) == 1 {
					time.Sleep(time.Minute)
					if ahead := given.Load(); ahead > mostAhead {
						t.Errorf("the input ran %d records ahead", ahead)
					}
					return errors.New("enough")
				}
				return nil
			})
		})
		harness.Says(t, err, "process 1: across.df:", "enough")
	}, flowtest.Schedules(10), flowtest.Workers(2))
}

func TestConcurrencyIsOverAllProcesses(t *testing.T) {
	simulate(t, 12, func(t *testing.T, s *flowtest.Schedule) {
		var busy, most atomic.Int32
		_, err := s.RunAcross(t.Context(), func() *flow.Dataflow {
			return Limited([]*List[int]{{make([]int, 60)}}, func(context.Context, int) int {
				now := busy.Add(1)
				for seen := most.Load(); now > seen && !most.CompareAndSwap(seen, now); seen = most.Load() {
				}
				time.Sleep(time.Second)
				return int(busy.Add(-1))
			})
		})
		harness.Must(t, err)
		harness.Equal(t, "the most calls at once", most.Load(), 4)
	})
}

func TestASilentSplitFollowsOneInAnotherProcess(t *testing.T) {
	simulate(t, 12, func(t *testing.T, s *flowtest.Schedule) {
		ctx, cancel := context.WithTimeout(t.Context(), 21*time.Second)
		defer cancel()
		var counts []int64
		_, err := s.RunAcross(ctx, func() *flow.Dataflow {
			return Minutes([]*Ticker{{Silent: true}, {}, {Silent: true}}, func(w flow.Windowed[struct{}, int64]) { counts = append(counts, w.Value) })
		})
		harness.Wraps(t, err, context.DeadlineExceeded)
		harness.Equal(t, "the minutes that closed", counts, []int64{60, 60, 60})
	})
}
