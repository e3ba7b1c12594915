package journal

// Settle waits until the background has nothing to do.
func (j *Journal) Settle() { j.settle() }
