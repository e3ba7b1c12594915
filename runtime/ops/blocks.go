package ops

import "github.com/dfgen/dfgen/runtime/internal/pages"

const (
	blockRecords = 1 << 12
	// largestArena is in blocks. Go may zero, and so touch, all of an allocation.
	largestArena = 1 << 9
)

// blockPool hands out zeroed blocks, and takes them back. What one use gives up
// serves the next, since fresh memory costs more than all that is done with it.
type blockPool[T any] struct {
	free  [][]T
	arena []T // where new blocks come from
	made  int
}

func (p *blockPool[T]) get() []T {
	if last := len(p.free) - 1; last >= 0 {
		block := p.free[last]
		p.free = p.free[:last]
		return block
	}
	if len(p.arena) == 0 {
		size := min(p.made/2+1, largestArena) * blockRecords
		p.arena = pages.Make[T](size, size)
	}
	block := p.arena[:blockRecords:blockRecords]
	p.arena = p.arena[blockRecords:]
	p.made++
	return block
}

func (p *blockPool[T]) put(block []T) {
	clear(block)
	p.free = append(p.free, block[:blockRecords])
}

// blockList is a list that grows without copying, once it has a whole block.
type blockList[T any] struct {
	blocks [][]T
	length uint32
}

func (l *blockList[T]) at(i uint32) *T { return &l.blocks[i/blockRecords][i%blockRecords] }

// span gives the elements from start up to end, or to the end of start's block.
func (l *blockList[T]) span(start, end uint32) []T {
	from := start % blockRecords
	return l.blocks[start/blockRecords][from : from+min(end-start, blockRecords-from)]
}

func (l *blockList[T]) extend(count int, pool *blockPool[T]) {
	length := int(l.length) + count
	if len(l.blocks) == 0 {
		l.blocks = append(l.blocks, nil)
	}
	l.blocks[0] = pages.Extend(l.blocks[0], min(length, blockRecords))
	for len(l.blocks)*blockRecords < length {
		l.blocks = append(l.blocks, pool.get())
	}
	l.length = uint32(length)
}

// push is extend by one, and gives that element.
func (l *blockList[T]) push(pool *blockPool[T]) *T {
	if l.length%blockRecords == 0 || len(l.blocks) == 1 {
		l.extend(1, pool)
	} else {
		l.length++
	}
	return l.at(l.length - 1)
}

func (l *blockList[T]) truncate(length uint32, pool *blockPool[T]) {
	for last := len(l.blocks) - 1; last > 0 && last*blockRecords >= int(length); last-- {
		pool.put(l.blocks[last])
		l.blocks[last] = nil
		l.blocks, l.length = l.blocks[:last], uint32(last*blockRecords)
	}
	if length < l.length {
		clear(l.span(length, l.length))
	}
	l.length = length
}
