package engine

import "time"

// Before a cut, the workers save large changes a little at a time, between their
// steps. The pause is then only for what has changed meanwhile.

// OnHeadStart has a function called between steps before each cut, until it reports
// that it is done. It should save a little each time, and may leave any rest to OnSave.
func (n *Node) OnHeadStart(saveSome func(*Saver) (done bool)) {
	n.headStarts = append(n.headStarts, saveSome)
}

// headStart returns when every worker has had one.
func (c *cut) headStart() {
	c.headStarts.Add(1)
	c.run.interrupt()
	c.awaitWorkers()
}

// overdueToSave reports whether a slow step is holding up a head start.
func (w *Worker) overdueToSave() bool {
	return w.savingAhead && time.Since(w.lastSaved) > time.Millisecond
}

// saveSome ends each pass during a head start. A cancelled run has no time for one.
func (w *Worker) saveSome() {
	defer func() { w.lastSaved = time.Now() }()
	for ; w.savedAhead < len(w.nodes) && w.run.parent.Err() == nil; w.savedAhead++ {
		n := w.nodes[w.savedAhead]
		// In mid-step its state may be half written.
		for i := 0; i < len(n.headStarts) && n.suspended == nil; i++ {
			if w.current = n; !n.headStarts[i](w.ahead) {
				return
			}
		}
	}
	w.savingAhead = false
	w.run.checkpointer.cut.saved <- struct{}{}
}
