package stateless

import (
	"slices"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/generated_test/internal/plain"
	"github.com/dfgen/dfgen/runtime/flow"
)

type wanted = map[string][]fixture.Timed[int]

var (
	all    = fixture.Numbers(2000)
	script = numbers{Records: all}
)

func sums(records []fixture.Timed[int]) []fixture.Timed[int] {
	return plain.Map(plain.Gather(records), plain.Sum)
}

func counts(records []fixture.Timed[int]) []fixture.Timed[int] {
	return plain.Map(plain.Gather(records), func(list []int) int { return len(list) })
}

func TestChainKeepsOneSplitInOrder(t *testing.T) {
	want := plain.FlatMap(all, func(n int) (made []int) {
		if n *= 3; n%2 == 0 {
			made = slices.AppendSeq(made, countdown(n/10/2%3))
			made = slices.AppendSeq(made, countdown(n%10/2%3))
		}
		return made
	})
	harness.GivesEach(t, Chain, all, harness.InOrder, wanted{"chain": want})
}

func TestEveryReaderGetsEveryRecord(t *testing.T) {
	even, odd := plain.Partition(all, func(n int) bool { return n%2 == 0 })
	_, large := plain.Partition(odd, func(n int) bool { return n < 500 })
	harness.GivesEach(t, Branches, all, harness.AnyOrder, wanted{
		"even": even, "odd": odd, "large and odd": large, "all": all, "none": nil,
	})
}

func TestMerge(t *testing.T) {
	both := slices.Concat(all, plain.Map(all, func(n int) int { return -n }))
	thrice := slices.Repeat(all, 3)
	harness.GivesEach(t, Merges, all, harness.AnyOrder, wanted{
		"starts a chain": both, "continues a chain": both, "thrice": thrice, "reunited": all, "across an exchange": thrice,
	})
}

func TestDiamonds(t *testing.T) { harness.Gives(t, Diamonds, all, all) }

func TestRecordsOfAnySize(t *testing.T) {
	few := fixture.Numbers(200)
	harness.GivesEach(t, Sizes, few, harness.AnyOrder, wanted{"empty": counts(few), "wide": counts(few)})
}

func TestExchangeAndBroadcastChooseTheWorker(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		routed := func(f func(int) uint64) []fixture.Timed[Placed] {
			return plain.Map(all, func(n int) Placed { return Placed{n, int(f(n) % uint64(on.Workers))} })
		}
		got := fixture.Outputs[Placed]{}
		on.Run(Exchanges(script, got.Named))
		harness.Each(t, harness.AnyOrder, got, map[string][]fixture.Timed[Placed]{
			"int":      routed(func(n int) uint64 { return uint64(n) }),
			"uint8":    routed(func(n int) uint64 { return uint64(n % 256) }),
			"uint64":   routed(func(n int) uint64 { return ^uint64(n) }),
			"constant": routed(func(int) uint64 { return 1 }),
			"twice":    routed(func(n int) uint64 { return uint64(n + 1) }),
			"broadcast": plain.FlatMap(all, func(n int) (copies []Placed) {
				for worker := range on.Workers {
					copies = append(copies, Placed{n, worker})
				}
				return copies
			}),
		})
	})
}

func TestSpreadIsEven(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var got fixture.Output[Placed]
		on.Run(Spread(script, got.Add))
		harness.AnyOrder(t, "records", plain.Map(got, func(p Placed) int { return p.N }), all)
		shares := make([]int, on.Workers)
		for _, placed := range got {
			shares[placed.Record.Worker]++
		}
		if slices.Max(shares)-slices.Min(shares) > 1 {
			t.Errorf("the workers' shares are %v", shares)
		}
	})
}

func TestRoutingLosesNoRecord(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		got, copies := fixture.Outputs[int]{}, slices.Repeat(all, on.Workers)
		on.Run(Copies(script, got.Named))
		harness.Each(t, harness.AnyOrder, got, wanted{"counted": counts(copies), "straight to a sink": copies, "negative": all})
	})
}

func TestDelay(t *testing.T) {
	later := plain.Move(all, func(at flow.Time, n int) flow.Time { return at.Add(uint64(n % 3)) })
	var epochs []fixture.Timed[int]
	for _, r := range later {
		epochs = append(epochs, fixture.At(r.At, int(r.At.Epoch()))...)
	}
	harness.GivesEach(t, Delays, all, harness.AnyOrder, wanted{
		"epoch": later, "summed": sums(later), "now": epochs, "and by nothing": later, "time": later, "int8": later,
		"constant": sums(plain.Move(all, func(flow.Time, int) flow.Time { return flow.At(20) })),
		"feedback": plain.Move(all, func(at flow.Time, _ int) flow.Time { return at.Add(1) }),
	})
}

func TestDelayCannotGoBack(t *testing.T) {
	input := fixture.In(5, -1, 4, 5, 6)
	harness.GivesEach(t, Backwards, input, harness.AnyOrder, wanted{
		"moved": slices.Concat(fixture.In(5, 5), fixture.In(6, 6)), "failed": fixture.In(5, -1, 4),
	})
	t.Run("unread", func(t *testing.T) {
		harness.Everywhere(t, func(t *testing.T, on harness.Env) {
			err := on.Try(UnreadBackwards(numbers{Records: input[1:]}))
			harness.Locate(t, "UnreadBackwards", "delay(").Failed(t, err, "cannot go back from epoch 5 to 4")
		})
	})
}

func TestDelayToAnInstant(t *testing.T) {
	inYear := func(year int) time.Time { return time.Date(year, 6, 1, 2, 3, 4, 5, time.FixedZone("east", 3600)) }
	good, bad := []time.Time{inYear(1700), inYear(1969), inYear(2026), inYear(2200)}, []time.Time{{}, inYear(1699), inYear(2201)}
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		var failed fixture.Output[time.Time]
		moved := 0
		on.Run(Instants(slices.Concat(good, bad), func(record, wall time.Time) {
			if moved++; !wall.Equal(record) {
				t.Errorf("%v was moved to %v", record, wall)
			}
		}, failed.Add))
		harness.Equal(t, "records moved", moved, len(good))
		harness.AnyOrder(t, "failed", failed, fixture.In(0, bad...))
	})
}
