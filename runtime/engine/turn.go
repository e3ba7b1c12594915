package engine

// turnPolls is about as long as spinTime. A parked worker is handed the turn before it
// has woken, so one that parked soon would make the next park too.
const turnPolls = polls << 5

// TakeTurn waits until no sink is running on another worker. A sink that fails
// never ends its turn, so that none is called afterwards.
func (n *Node) TakeTurn() {
	r := n.Worker.run
	if len(r.workers) == 1 {
		return
	}
	for i := 0; r.spin && i < turnPolls && len(r.turn) > 0; i++ { //nolint:revive // It spins.
	}
	select {
	case r.turn <- struct{}{}:
		return
	default: // a select with one case costs less
	}
	select {
	case r.turn <- struct{}{}:
	case <-r.ctx.Done():
	}
	n.Worker.CheckRun()
}

// EndTurn follows TakeTurn.
func (n *Node) EndTurn() {
	if r := n.Worker.run; len(r.workers) > 1 {
		<-r.turn
	}
}
