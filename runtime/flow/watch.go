package flow

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dfgen/dfgen/runtime/engine"
)

// watch follows one run, for its monitors and for the log of stalls.
//
// It has no goroutine. A timer makes it look now and then, and is set only while the
// workers stir or a stall may be coming. So an idle run sleeps, and a fake clock can stop.
type watch struct {
	*settings
	graph   *engine.Graph
	started time.Time
	stops   []func() error
	refusal error // why an observer did not start

	turn      engine.Lock       // held for an inspection
	inspector *engine.Inspector // nil while the processes are joining
	stalls    stalls
	atlas     *atlas // made when it is first needed
	final     atomic.Pointer[Status]

	mutex        sync.Mutex
	timer        *time.Timer
	armed, ended bool
	looking      sync.WaitGroup
	checkpoints  uint64
	last         Checkpoint
	lastAt       time.Time
}

// observedPeriod is how often a run that has a monitor is looked at, so that it knows the age of each hold.
const observedPeriod = time.Second

func newWatch(config *settings) *watch {
	w := &watch{settings: config, turn: make(engine.Lock, 1)}
	config.Begin, config.Joining = w.begin, func(graph *engine.Graph) { w.follow(graph, nil) }
	if report := config.Checkpoints.Observe; config.Checkpoints.Store != nil {
		config.Checkpoints.Observe = func(taken engine.Taken) {
			w.mutex.Lock()
			w.checkpoints, w.last, w.lastAt = w.checkpoints+1, Checkpoint(taken), time.Now()
			w.mutex.Unlock()
			if report != nil {
				report(taken)
			}
		}
	}
	return w
}

// begin fails the run only now if an observer did not start, so that the other processes hear why.
func (w *watch) begin(run *engine.Run) error {
	inspector := run.Inspector(w.arm, len(w.observers) > 0)
	w.follow(inspector.Graph(), inspector)
	w.arm()
	return w.refusal
}

// follow is called again whenever processes join, or the run is set up anew.
func (w *watch) follow(graph *engine.Graph, inspector *engine.Inspector) {
	if w.graph != nil {
		w.turn.Around(func() { w.inspector, w.stalls = inspector, stalls{} })()
		return
	}
	if w.graph, w.inspector = graph, inspector; len(w.observers) > 0 {
		w.started = time.Now()
		w.refusal = w.startObservers()
	}
}

func (w *watch) startObservers() error {
	for _, o := range w.observers {
		if o.monitor == nil {
			return errors.New("the monitor is nil; make one with new(flow.Monitor)")
		}
		if o.monitor.watch.Store(w); o.start == nil {
			continue
		}
		stop, err := o.start(o.monitor)
		if err != nil {
			return err
		}
		if stop != nil {
			w.stops = append(w.stops, stop)
		}
	}
	return nil
}

func (w *watch) period() time.Duration {
	period := max(w.patience/4, time.Millisecond)
	if len(w.observers) > 0 && (w.patience <= 0 || period > observedPeriod) {
		return observedPeriod
	}
	return period
}

func (w *watch) arm() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.armed || w.ended {
		return
	}
	w.armed = true
	if w.looking.Add(1); w.timer == nil {
		w.timer = time.AfterFunc(w.period(), w.look)
	} else {
		w.timer.Reset(w.period())
	}
}

func (w *watch) look() {
	defer w.looking.Done()
	w.mutex.Lock()
	w.armed = false
	w.mutex.Unlock()
	var news []*Hold
	w.turn.Around(func() {
		seen := w.inspect()
		for _, s := range w.stalls.unlogged(seen.At, w.patience) {
			news = append(news, w.atlasOf().explain(s.hold, s.victim, seen.At))
		}
	})()
	// Outside the turn, since a handler may ask for the status.
	for _, stall := range news {
		logStall(w.logger, w.graph.Name, stall)
	}
}

func (w *watch) inspect() *engine.Inspection {
	if w.inspector == nil {
		return &engine.Inspection{At: time.Now()}
	}
	stackAfter := w.patience
	if len(w.observers) > 0 && (w.patience <= 0 || w.patience > time.Second) {
		stackAfter = time.Second
	}
	seen := w.inspector.Inspect(stackAfter)
	if w.patience > 0 && w.stalls.update(seen, w.patience) {
		w.arm()
	}
	return seen
}

func (w *watch) atlasOf() *atlas {
	if w.atlas == nil {
		w.atlas = newAtlas(w.graph)
	}
	return w.atlas
}

func (w *watch) status() (s *Status) {
	if s = w.final.Load(); s == nil {
		w.turn.Around(func() { s = w.survey() })()
	}
	return s
}

func (w *watch) survey() *Status {
	if final := w.final.Load(); final != nil {
		return final
	}
	seen := w.inspect()
	s := w.atlasOf().status(seen)
	s.Started, s.Elapsed, s.Joining = w.started, seen.At.Sub(w.started), w.inspector == nil
	if len(w.stalls.present) > 0 {
		s.Stall = w.atlas.explain(w.stalls.present[0].hold, w.stalls.present[0].victim, seen.At)
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	s.Checkpoints, s.LastCheckpoint, s.CheckpointedAt = w.checkpoints, w.last, w.lastAt
	return s
}

// end takes the run's outcome, and gives what Run returns.
func (w *watch) end(outcome error) error {
	w.mutex.Lock()
	if w.ended = true; w.armed && w.timer.Stop() {
		w.looking.Done()
	}
	w.mutex.Unlock()
	w.looking.Wait()
	if len(w.observers) == 0 {
		return outcome
	}
	w.turn.Around(func() {
		s := w.survey()
		s.Finished, s.Err, s.Stall = true, outcome, nil
		w.final.Store(s)
	})()
	for _, o := range w.observers {
		// A monitor that kept the watch would keep all the run's state.
		if m := o.monitor; m != nil && m.watch.Load() == w {
			m.final.Store(w.final.Load())
			m.watch.CompareAndSwap(w, nil)
		}
	}
	for _, stop := range slices.Backward(w.stops) {
		if err := stop(); err != nil {
			outcome = errors.Join(outcome, err)
		}
	}
	return outcome
}
