package random

import (
	"fmt"
	"math"
	"slices"

	"github.com/dfgen/dfgen/generated_test/random/kit"
)

func (b *builder) input() *stream {
	if b.timed {
		return b.timedInput()
	}
	data := kit.Data{Seed: b.Uint64N(1000), Splits: b.between(1, 3), Longest: b.between(3, 8) * b.scale}
	form, every, perEpoch := "", "", data.Longest
	if b.oneIn(3) {
		if form = b.form("Slice", "Slice", "Seqs", "Seqs", "Channels", "Bodies"); form == "Slice" {
			data.Splits = 1
		}
		if !b.oneIn(4) {
			perEpoch = b.between(1, 4)
			every = fmt.Sprint("every: ", perEpoch)
		}
	} else {
		form, data.Moving = b.form("Bodies", "Bodies", "Bodies", "Splitter", "BlockingBodies", "Feeds"), b.top.coordinates
	}
	var rows bag
	for _, script := range data.Scripts() {
		for i, event := range script {
			rows = append(rows, rowAt(event.At.Plus(kit.Stamp{i / perEpoch}), event.Rec))
		}
	}
	source := inForm(fmt.Sprintf("kit.Data{Seed: %d, Splits: %d, Longest: %d, Moving: %d}", data.Seed, data.Splits, data.Longest, data.Moving), form)
	return b.state(nil, call("input", source, every, pick(b, "", "", "ahead: 1", "ahead: 2")), func(*evaluation) bag { return rows })
}

// form picks a method of kit.Data. In a durable program it gives a cursor.
func (b *builder) form(forms ...string) string {
	return pick(b, slices.DeleteFunc(forms, func(form string) bool { return b.durable && form != "Slice" && form != "Bodies" })...)
}

func inForm(data, form string) string {
	if form == "Channels" || form == "Feeds" {
		return fmt.Sprintf("kit.Once(log, %s.%s())", data, form)
	}
	return data + "." + form + "()"
}

// timedInput also offers the input's late records.
func (b *builder) timedInput() *stream {
	data := kit.Data{Seed: b.Uint64N(1000), Splits: b.between(1, 3), Longest: b.between(8, 24) * b.scale, Rising: true}
	form := b.form("Slice", "Seqs", "Channels", "Bodies", "Splitter", "BlockingBodies")
	if form == "Slice" {
		data.Splits = 1
	}
	lateness, shift, decode := b.between(0, 5), b.IntN(2), ""
	option := ticks(lateness)
	if b.oneIn(6) {
		lateness, option = math.MaxInt, "flow.Unsorted"
	}
	if shift > 0 {
		decode = "decode: " + pick(b, "kit.Pack(it.A+1, it.B+1)", "(*kit.Rec).Follow")
	}
	var onTime, late bag
	for _, script := range data.Scripts() {
		watermark := 0
		for _, raw := range script.Records() {
			if r := kit.Pack(raw.A+shift, raw.B+shift); r.Ticks() < watermark {
				late = append(late, rowAt(kit.Stamp{watermark}, r))
			} else {
				onTime, watermark = append(onTime, rowAt(kit.Stamp{r.Ticks()}, r)), max(watermark, r.Ticks()-lateness)
			}
		}
	}
	source := inForm(fmt.Sprintf("kit.Data{Seed: %d, Splits: %d, Longest: %d, Rising: true}", data.Seed, data.Splits, data.Longest), form)
	out := b.state(nil, call("input", source, decode, "time: "+pick(b, "kit.When", "kit.When(it)", "it.Ticks(), unit: kit.Tick"), "lateness: "+option), func(*evaluation) bag { return onTime })
	// A late record stops the run unless .late is read.
	if len(late) > 0 || b.oneIn(4) {
		b.offer(b.output(out.statement, ".late", func(*evaluation) bag { return late }))
	}
	return out
}

// finish adds a sink, in the stream's own scope or outside all loops.
func (b *builder) finish(s *stream) {
	b.within(pick(b, s.scope, s.scope, b.top), func() {
		switch {
		case s.read && b.oneIn(3):
			b.pipe(s, pick(b, "discard()", "sink(new(flow.Probe))"), unchanged)
		case b.oneIn(2) && (!b.durable || b.oneIn(4)):
			b.logged(s, "sink")
		default:
			form := pick(b, "Func", "Func", "Writer", "Writer", "BlockingFunc")
			if b.durable {
				form = "Ledger"
			}
			b.sites = append(b.sites, b.pipe(s, fmt.Sprintf("sink(log.%s(%d))", form, len(b.sites)), unchanged).stream)
		}
	})
}

// logged adds a sink or an inspect whose expression logs each record that it does not refuse.
func (b *builder) logged(in *stream, operator string) *stream {
	expression, refusal := fmt.Sprintf("log.Put(%d, now, it)", len(b.sites)), function[bool]{text: "false"}
	// A sink is outside the block that it is written in, so its .failed would make a cycle.
	inBlock := b.scope.stable != nil
	if b.oneIn(8) && (!inBlock || operator != "sink") {
		refusal = b.refusal()
		expression = fmt.Sprintf("log.PutUnless(%s, %d, now, it)", refusal.text, len(b.sites))
	}
	if inBlock && operator != "sink" {
		expression = fmt.Sprintf("%s.Reserve(ctx, %s, %d, now, it)", b.faults(), refusal.text, len(b.sites))
	}
	out := b.pipeRefusing(in, call(operator, expression), refusal.of, unchanged).stream
	b.sites = append(b.sites, out)
	return out
}
