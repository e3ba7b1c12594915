package journal

import "maps"

// ledger estimates how many saved bytes a change makes useless, without an entry
// for each key. A few bytes may drop a great many, so the size of the changes
// alone would not say when to merge.
type ledger map[Table]*account

type account struct {
	touched           uint64 // the last checkpoint that named the table
	bytes             int64  // all that was written to it
	small, smallBytes int64
	large             map[string]int64 // the size of each pair that is too large for an average
}

const (
	largePair = 1 << 10
	// framing is about what a change takes besides its key and value.
	framing = 3
	// tableFraming is about what it takes to select a table.
	tableFraming = 8
)

// enter accounts for changes, and gives the bytes that they make useless. It
// takes each small Put to replace a pair, which at worst brings a merge forward.
func (l ledger) enter(id uint64, changes []byte, parts int) (stale int64, err error) {
	var a *account
	err = eachChange(changes, parts, func(c *change) {
		switch c.op {
		case selectOp:
			if a = l[c.table]; a == nil {
				a = new(account)
				l[c.table] = a
			}
			a.touched, stale = id, stale+tableFraming
		case putOp:
			stale += a.replace(c.key)
			a.put(c.key, int64(len(c.key)+len(c.value)+framing))
		case deleteOp:
			stale += a.replace(c.key) + int64(len(c.key)+framing)
		case appendOp:
			a.bytes += int64(len(c.value) + framing)
		case dropOp:
			stale += a.bytes + framing
			*a = account{touched: id}
		}
	})
	return stale, err
}

// replace gives the likely size of a key's saved pair.
func (a *account) replace(key []byte) int64 {
	if size, ok := a.large[string(key)]; ok {
		delete(a.large, string(key))
		return size
	}
	return a.smallBytes / max(a.small, 1)
}

func (a *account) put(key []byte, size int64) {
	a.bytes += size
	if size < largePair {
		a.small, a.smallBytes = a.small+1, a.smallBytes+size
		return
	}
	if a.large == nil {
		a.large = map[string]int64{}
	}
	a.large[string(key)] = size
}

// forgetEmpty closes the accounts of tables that checkpoint id, drained, lacks and that are untouched since.
func (l ledger) forgetEmpty(s *state, id uint64) {
	maps.DeleteFunc(l, func(name Table, a *account) bool { return a.touched <= id && s.tables[name] == nil })
}
