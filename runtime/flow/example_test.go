package flow_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/flow/internal/sample"
)

func ExampleDataflow_Run() {
	// input(words) | key(it) | count() | sort(it.Key) | sink(show)
	counting := sample.Count([]string{"to", "be", "or", "not", "to", "be"}, func(count flow.Keyed[string, int64]) {
		fmt.Println(count.Key, count.Value)
	})
	if err := counting.Run(context.Background(), flow.Workers(4)); err != nil {
		log.Fatal(err)
	}
	// Output:
	// be 2
	// not 1
	// or 1
	// to 2
}

func ExampleControl() {
	n := 0
	body := func(c *flow.Control) int {
		if n++; n > 25 {
			c.Stop()
			return 0
		}
		c.Advance(uint64(n / 10))
		return n
	}
	show := func(t flow.Time, sum int) { fmt.Println("epoch", t, "sums to", sum) }

	// input(body) | sum(it) | sink(show)
	if err := sample.Sums(body, show).Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// epoch 0 sums to 45
	// epoch 1 sums to 145
	// epoch 2 sums to 135
}

func ExampleControl_Fail() {
	errUnplugged := errors.New("the sensor is unplugged")
	body := func(c *flow.Control) int {
		c.Fail(errUnplugged)
		return 0
	}

	// input(body) | sum(it) | sink(show)
	err := sample.Sums(body, func(flow.Time, int) {}).Run(context.Background())
	fmt.Println(errors.Is(err, errUnplugged))
	// Output: true
}

func ExampleFeed() {
	ctx := context.Background()
	var feed flow.Feed[int]
	go func() {
		defer feed.Close()
		if err := feed.Send(ctx, 1, 2, 3); err != nil {
			log.Print(err)
		}
	}()
	show := func(sum int) { fmt.Println(sum) }

	// input(feed) | sum(it) | inspect(show) | sink(probe)
	if err := sample.Watched(&feed, show, new(flow.Probe)).Run(ctx); err != nil {
		log.Fatal(err)
	}
	// Output: 6
}

func ExampleProbe() {
	ctx := context.Background()
	var feed flow.Feed[int]
	var probe flow.Probe
	show := func(sum int) { fmt.Println("sum", sum) }
	ended := make(chan error)

	// input(feed) | sum(it) | inspect(show) | sink(probe)
	go func() { ended <- sample.Watched(&feed, show, &probe).Run(ctx) }()

	if err := errors.Join(feed.Send(ctx, 1, 2, 3), feed.Advance(1), probe.Wait(ctx, flow.At(0))); err != nil {
		log.Fatal(err)
	}
	fmt.Println("epoch 0:", probe.Complete(flow.At(0)), "epoch 1:", probe.Complete(flow.At(1)))
	feed.Close()
	if err := <-ended; err != nil {
		log.Fatal(err)
	}
	// Output:
	// sum 6
	// epoch 0: true epoch 1: false
}

func ExampleJoined() {
	show := func(pair flow.Joined[int, string, int]) { fmt.Println(pair.Left, pair.Right) }

	// lengths = input(numbers) | key(it)
	// input(words) | key(len(it)) | join(lengths) | sort(it.Left) | sink(show)
	if err := sample.Match([]string{"one", "three", "four"}, []int{3, 4}, show).Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// four 4
	// one 3
}

func ExampleWindowed() {
	noon := time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	instants := []time.Time{noon.Add(5 * time.Second), noon.Add(59 * time.Second)}
	show := func(w flow.Windowed[struct{}, int64]) {
		fmt.Println(w.Start.Format(time.TimeOnly), w.End.Format(time.TimeOnly), w.Value)
	}

	// input(instants, time: it, lateness: 0) | window(time.Minute) | count() | sink(show)
	if err := sample.Minutely(instants, show).Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output: 12:00:00 12:01:00 2
}

func ExampleFailed() {
	show := func(f flow.Failed[string]) { fmt.Println(f.Record, "->", f.Err) }

	// numbers = input(texts) | map(strconv.Atoi)
	// numbers.failed | sink(show)
	if err := sample.Parse([]string{"1", "two", "3"}, show).Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output: two -> strconv.Atoi: parsing "two": invalid syntax
}

func ExampleTime() {
	t := flow.At(2, 5) // epoch 2, round 5
	fmt.Println(t.Epoch(), t.Round(), t.Add(1))

	// An earlier round of a later epoch is neither before nor after.
	u := flow.At(3, 0)
	fmt.Println(t.LessEq(u), u.LessEq(t))
	// Output:
	// 2 5 (2, 6)
	// false false
}
