package custom

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/generated_test/internal/plain"
	"github.com/dfgen/dfgen/runtime/flow"
)

// closedFeed gives a feed that has ended after some records.
func closedFeed(t *testing.T, records ...int) *flow.Feed[int] {
	t.Helper()
	feed := new(flow.Feed[int])
	harness.Must(t, feed.Send(t.Context(), records...))
	feed.Close()
	return feed
}

// perform runs puppets with nothing on their side input. The sums downstream
// of result are right only if the operator held each time for long enough.
func perform(t *testing.T, on harness.Env, input timed, build func() *Puppet, result, later, note timed) {
	t.Helper()
	got := fixture.Outputs[int]{}
	on.Run(Puppets(numbers{Records: input}, closedFeed(t), build, got.Named))
	harness.Each(t, harness.AnyOrder, got, wanted{"result": result, "sum": sums(result), "later": later, "note": note})
}

func shifted(records timed, by uint64) timed {
	return plain.Move(records, func(at flow.Time, _ int) flow.Time { return at.Add(by) })
}

func TestEmitAddsTheSummaryAndEmitAtGoesLater(t *testing.T) {
	build := func() *Puppet {
		return &Puppet{data: func(op *flow.Op, n int, result, later outlet) {
			result.Emit(n)
			result.EmitAt(op.Time().Add(5), n)
			result.Emit(n)
			later.EmitAt(op.Time().Add(2), n)
			later.Emit(n)
		}}
	}
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		perform(t, on, all, build, slices.Concat(all, all, shifted(all, 5)), slices.Repeat(shifted(all, 2), 2), nil)
	})
}

func TestHandlerEmitsMoreThanTheQueuesHold(t *testing.T) {
	const many = 40_000
	build := func() *Puppet {
		return &Puppet{data: func(_ *flow.Op, n int, _, later outlet) {
			for range many {
				later.Emit(n)
			}
		}}
	}
	harness.OnWorkers(t, func(t *testing.T, on harness.Env) {
		got := fixture.Outputs[int]{}
		on.Run(Puppets(numbers{Records: fixture.In(0, 1, 2)}, closedFeed(t), build, got.Named))
		harness.AnyOrder(t, "sum", sums(*got["later"]), fixture.In(2, 3*many))
	})
}

func TestStartRunsOnceOnEachWorkerWithEveryOutput(t *testing.T) {
	build := func() *Puppet {
		return &Puppet{start: func(op *flow.Op, result, later, note outlet) {
			result.Emit(op.Worker())
			later.Emit(op.Workers())
			note.EmitAt(flow.At(3), int(op.Time().Epoch()))
		}}
	}
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		perform(t, on, nil, build, fixture.In(0, fixture.Upto(on.Workers)...),
			slices.Repeat(fixture.In(0, on.Workers), on.Workers), slices.Repeat(fixture.In(3, 0), on.Workers))
	})
}

func TestNotificationsMergeAndComeInOrderAfterTheirData(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		build := func() *Puppet {
			var next uint64 // the least epoch that has not been notified
			return &Puppet{
				data: func(op *flow.Op, _ int, _, _ outlet) {
					if op.Time().Epoch() < next {
						t.Errorf("a record at %v after the notification for %d", op.Time(), next-1)
					}
					op.NotifyAt(op.Time().Add(3))
					op.NotifyAt(op.Time())
				},
				notify: func(op *flow.Op, result outlet) {
					if op.Time().Epoch() < next {
						t.Errorf("the notification for %v came after that for %d", op.Time(), next-1)
					}
					next = op.Time().Epoch() + 1
					result.Emit(1)
				},
			}
		}
		var want timed
		for _, epoch := range []uint64{0, 1, 3, 4, 7, 9, 12} {
			want = append(want, slices.Repeat(fixture.In(epoch, 1), on.Workers)...)
		}
		perform(t, on, all, build, want, nil, nil)
	})
}

func TestNotificationAskedForInsideANotification(t *testing.T) {
	build := func() *Puppet {
		calls := 0
		return &Puppet{
			data: func(op *flow.Op, _ int, _, _ outlet) { op.NotifyAt(op.Time()) },
			notify: func(op *flow.Op, result outlet) {
				calls++
				result.Emit(calls)
				// Twice at each epoch: the same time may be asked for again.
				if calls < 200 {
					op.NotifyAt(op.Time().Add(uint64(1 - calls%2)))
				}
			},
		}
	}
	var want timed
	for call := range 200 {
		want = append(want, fixture.In(uint64(5+call/2), call+1)...)
	}
	harness.Everywhere(t, func(t *testing.T, on harness.Env) { perform(t, on, fixture.In(5, 1), build, want, nil, nil) })
}

func TestCapabilitiesOutliveTheirCall(t *testing.T) {
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		build := func() *Puppet {
			var first, second *flow.Capability[int]
			return &Puppet{
				data: func(op *flow.Op, _ int, result, later outlet) {
					first, second = result.Hold(), later.Hold()
					harness.Equal(t, "times held", fmt.Sprint(first.Time(), second.Time()), "4 6")
					op.NotifyAt(flow.At(50))
				},
				notify: func(_ *flow.Op, result outlet) {
					clone := first.Clone()
					first.Downgrade(flow.At(8))
					first.Emit(1)
					result.Emit(2)
					first.Drop()
					clone.Emit(3)
					clone.Downgrade(clone.Time())
					clone.Emit(4)
					clone.Drop()
					second.Emit(5)
					second.Drop()
				},
			}
		}
		perform(t, on, fixture.In(4, 1), build, slices.Concat(fixture.In(4, 3, 4), fixture.In(8, 1), fixture.In(50, 2)), fixture.In(6, 5), nil)
	})
}

func TestCapabilityHoldsBackARing(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		var frontiers []string
		build := func() *Puppet {
			var held *flow.Capability[int]
			return &Puppet{
				data:  func(_ *flow.Op, _ int, result, _ outlet) { result.Hold().Drop() },
				start: func(_ *flow.Op, result, _, _ outlet) { held = result.HoldAt(flow.At(17)) },
				side: func(op *flow.Op, drop int, _ outlet) {
					if op.Worker() == 0 {
						frontiers = append(frontiers, fmt.Sprint(op.Frontier("data"), op.Frontier("side")))
					}
					if drop == 1 {
						held.Drop()
					}
				},
			}
		}
		side, probe := new(flow.Feed[int]), new(flow.Probe)
		run := on.Start(Ring(script, side, build, probe))
		synctest.Wait()
		harness.Equal(t, "17 and 18 are complete", []bool{probe.Complete(flow.At(17)), probe.Complete(flow.At(18))}, []bool{true, false})
		for _, drop := range []int{0, 1, 0} {
			harness.Must(t, side.Send(t.Context(), drop))
			synctest.Wait()
		}
		harness.Equal(t, "frontiers", frontiers, []string{"[18] [0]", "[18] [0]", "[] [0]"})
		side.Close()
		run.Finish()
	})
}

func TestForgetEndsAnInstanceButNotItsNotifications(t *testing.T) {
	build := func() *Puppet {
		sum := 0
		return &Puppet{
			data: func(op *flow.Op, n int, _, _ outlet) {
				op.NotifyAt(op.Time())
				if sum += n; n >= 100 {
					op.Forget()
				}
			},
			notify: func(_ *flow.Op, result outlet) { result.Emit(sum) },
		}
	}
	input := numbers{Records: fixture.In(0, 1, 2, 11, 101, 21, 12, 131, 103, 41)}
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		got := fixture.Outputs[int]{}
		on.Run(KeyedPuppets(input, build, got.Named))
		harness.AnyOrder(t, "each instance's sum", *got["result"], fixture.In(0, 1+11+101, 21+131, 41, 2+12, 103))
	})
}

func TestKeyedOperatorStartsOnceOnEachWorker(t *testing.T) {
	build := func() *Puppet {
		id := 0
		return &Puppet{
			start:  func(op *flow.Op, _, _, _ outlet) { id = -1; op.NotifyAt(op.Time()) },
			data:   func(op *flow.Op, n int, _, _ outlet) { id += n; op.NotifyAt(op.Time()) },
			notify: func(_ *flow.Op, result outlet) { result.Emit(id) },
		}
	}
	harness.Everywhere(t, func(t *testing.T, on harness.Env) {
		got := fixture.Outputs[int]{}
		on.Run(KeyedPuppets(numbers{Records: fixture.In(0, 1, 2, 12)}, build, got.Named))
		harness.AnyOrder(t, "instances notified", *got["result"], append(slices.Repeat(fixture.In(0, -1), on.Workers), fixture.In(0, 1, 14)...))
	})
}

func TestHandlersContextEndsWithTheRun(t *testing.T) {
	harness.OnFakeClock(t, func(t *testing.T, on harness.Env) {
		waiting := onData(func(op *flow.Op, _, _ outlet) { <-op.Context().Done() })
		run := on.Start(Puppets(script, closedFeed(t), waiting, fixture.Outputs[int]{}.Named))
		synctest.Wait()
		run.Cancel()
	})
}
