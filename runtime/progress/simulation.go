package progress

// Peek gives the batch's changes without taking them, for a simulation's
// checks. They are good until the next Add.
func (c *Changes) Peek() []Change { return c.list }

// Residue gives one count that is not zero, if there is any.
func (t *Tracker) Residue() (Change, bool) {
	for at := range t.ports {
		for _, counts := range []*TimeMap[int32]{&t.ports[at].positive, &t.ports[at].negative} {
			if !counts.Empty() {
				return Change{Time: counts.First(), At: Location(at), Delta: *counts.Find(counts.First())}, true
			}
		}
	}
	return Change{}, false
}
