package engine

// answer is all that a worker says of itself.
type answer struct{}

// enrol makes a worker that has been built known to inspections.
func (w *Worker) enrol() {}

// answerInspector follows each signal.
func (w *Worker) answerInspector() {}
