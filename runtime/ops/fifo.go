package ops

const fifoBlock = 1 << 8

// fifo is a queue whose elements are numbered from 1, and never move.
type fifo[T any] struct {
	dropped, added uint64
	blocks         []*[fifoBlock]T
	freed          uint64 // blocks before those
	spare          *[fifoBlock]T
}

func (f *fifo[T]) empty() bool { return f.dropped == f.added }

func (f *fifo[T]) at(number uint64) *T {
	return &f.blocks[(number-1)/fifoBlock-f.freed][(number-1)%fifoBlock]
}

func (f *fifo[T]) first() *T { return f.at(f.dropped + 1) }

// add gives the place of the next element, for the caller to fill in whole.
func (f *fifo[T]) add() *T {
	if f.added/fifoBlock-f.freed == uint64(len(f.blocks)) {
		if f.spare == nil {
			f.spare = new([fifoBlock]T)
		}
		f.blocks, f.spare = append(f.blocks, f.spare), nil
	}
	f.added++
	return f.at(f.added)
}

// free gives up the blocks whose elements have all been dropped. Until then, both counts can be put back.
func (f *fifo[T]) free() {
	if spent := int(f.dropped/fifoBlock - f.freed); spent > 0 {
		f.spare = f.blocks[0]
		clear(f.spare[:])
		clear(f.blocks[:spent])
		f.blocks, f.freed = f.blocks[spent:], f.freed+uint64(spent)
	}
}
