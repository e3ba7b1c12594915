package causal

import (
	"fmt"
	"slices"
	"testing"

	"github.com/dfgen/dfgen/runtime/lattice"
)

// The figures are those of Ziarek, Schatz and Jagannathan, "Modular Checkpointing for
// Atomicity". Their sections are inner blocks of one outer block here, and each of
// their threads has an operator in each of its sections.

type scene struct {
	graph    Graph
	outer    Block
	threads  []*Thread
	names    []string
	upstream map[int][]*Thread
}

func (s *scene) block(outer *Block) *Block { return &Block{Outer: outer} }

func (s *scene) operator(name string, in *Block) *Thread {
	t := &Thread{Block: in, Ordinal: len(s.threads)}
	s.threads, s.names = append(s.threads, t), append(s.names, name)
	s.graph.Enter(t, lattice.Time{})
	return t
}

func open(t *Thread) *Section { return t.Sections[len(t.Sections)-1] }

func send(from, to *Thread) { open(to).Consume(open(from)) }

// expect stabilizes a block from a thread's open section. Each name that is wanted
// has the index of the section that it goes back to, if that is not its first.
func (s *scene) expect(t *testing.T, failing *Thread, block *Block, want ...string) {
	t.Helper()
	var got []string
	for _, section := range Stabilize(s.threads, []Fault{{open(failing), block}}, func(port int) []*Thread { return s.upstream[port] }) {
		if got = append(got, s.names[section.Thread.Ordinal]); section.Index() > 0 {
			got[len(got)-1] += fmt.Sprint("#", section.Index())
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("reverted %q, want %q", got, want)
	}
}

// figure1 plays the first so many events of figure 1a, or of 1b, in which S2 follows S1.
func figure1(nested bool, events int) (s *scene, inS2 *Thread) {
	s = new(scene)
	s1, s2, s3 := s.block(&s.outer), s.block(&s.outer), s.block(&s.outer)
	if nested {
		s2.Outer = s1
	}
	inS1, inS2, inS3 := s.operator("S1", s1), s.operator("S2", s2), s.operator("S3", s3)
	script := [][2]*Thread{{inS1, inS3}, {inS1, inS2}, {inS2, inS3}}
	if !nested { // thread 1 goes from S1 to S2 through the outer block
		between := s.operator("between", &s.outer)
		script = [][2]*Thread{{inS1, inS3}, {inS1, between}, {between, inS2}, {inS2, inS3}}
	}
	for _, event := range script[:events] {
		send(event[0], event[1])
	}
	return s, inS2
}

func TestFigure1a(t *testing.T) {
	for events, want := range [][]string{{"S2"}, {"S2"}, {"S2"}, {"S1", "S2", "S3"}} {
		s, inS2 := figure1(true, events)
		s.expect(t, inS2, inS2.Block, want...)
	}
}

func TestFigure1bReturnsToAClosedSection(t *testing.T) {
	for events, want := range [][]string{{"S2"}, {"S2"}, {"S2"}, {"S2"}, {"S1", "S2", "S3", "between"}} {
		s, inS2 := figure1(false, events)
		s.expect(t, inS2, inS2.Block, want...)
	}
}

func TestFigures8And9LeaveFDone(t *testing.T) {
	for _, c := range []struct {
		failing string
		sent    bool
		want    []string
	}{
		{"g", false, []string{"g"}},
		{"h", false, []string{"h"}},
		{"g", true, []string{"h", "g"}},
		{"h", true, []string{"h", "g"}},
	} {
		s := new(scene)
		f, h := s.operator("f", s.block(&s.outer)), s.operator("h", s.block(&s.outer))
		between, g := s.operator("between", &s.outer), s.operator("g", s.block(&s.outer))
		send(f, between)
		if send(between, g); c.sent {
			send(h, g)
		}
		failing := s.threads[slices.Index(s.names, c.failing)]
		s.expect(t, failing, failing.Block, c.want...)
	}
}

func TestAnOuterBlockRunsItsOwnSendersAgain(t *testing.T) {
	s := new(scene)
	sender, bystander := s.operator("sender", &s.outer), s.operator("bystander", &s.outer)
	inner := s.operator("inner", s.block(&s.outer))
	send(sender, inner)
	send(bystander, bystander)
	s.expect(t, inner, &s.outer, "sender", "inner")
}

func TestAThreadGoesBackOnlyToItsEarliestUndoneEvent(t *testing.T) {
	s := new(scene)
	block := s.block(&s.outer)
	a, b := s.operator("a", block), s.operator("b", block)
	for round := range uint64(3) {
		send(a, b)
		s.graph.Enter(a, lattice.Of(0, round+1))
		s.graph.Enter(b, lattice.Of(0, round+1))
	}
	open(b).Consume(a.Sections[2])
	s.expect(t, b, block, "a#2", "b#2")
	if len(a.Sections) != 2 || a.Sections[1].Undone {
		t.Errorf("a is left with %d sections", len(a.Sections))
	}
}

func TestActingOnAFrontierConsumesFromAllThatIsUpstream(t *testing.T) {
	s := new(scene)
	silent := s.operator("silent", &s.outer)
	acted, _ := s.operator("acted", &s.outer), s.operator("waiting", &s.outer)
	s.upstream = map[int][]*Thread{7: {silent}}
	open(acted).Observe(7)
	s.expect(t, silent, &s.outer, "silent", "acted")
}

func TestAPrunedGraphRemembersNothing(t *testing.T) {
	s := new(scene)
	a, b := s.operator("a", &s.outer), s.operator("b", &s.outer)
	send(a, b)
	for _, thread := range s.threads {
		thread.Prune()
		s.graph.Enter(thread, lattice.Of(1))
	}
	s.expect(t, b, &s.outer, "b")
}

// At this size, work that grew with the square of the rounds would take many minutes.
func TestManyRoundsAreRolledBackInLinearTime(t *testing.T) {
	const rounds = 300_000
	s := new(scene)
	inner := s.block(&s.outer)
	step, count, reader := s.operator("step", inner), s.operator("count", inner), s.operator("reader", &s.outer)
	s.upstream = map[int][]*Thread{0: {step}}
	for round := range uint64(rounds) {
		s.graph.Enter(step, lattice.Pair(0, round))
		s.graph.Enter(count, lattice.Pair(0, round)).Observe(0)
		send(step, reader)
	}
	s.expect(t, reader, &s.outer, "step#1", "count#1", "reader")
}
