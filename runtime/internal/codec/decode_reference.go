package codec

import (
	"math"
	"unsafe"
)

// reference reads a pointer, slice or map, and gives what it is to refer to.
func (d *decoder) reference(p *plan, old run) run {
	contents, entries := p.elem, p.shape.kind == mapKind
	if entries {
		contents = p
	}
	switch tag := d.Below(math.MaxInt); {
	case tag == nilReference:
		return run{}
	case tag == sharedReference:
		return d.shared(p.shape, contents, old)
	case p.shape.kind == pointerKind:
		d.Require(tag == ownReference)
		return d.expect(contents, 1, false, old).dst
	default:
		return d.expect(contents, tag-ownReference, entries, old).dst
	}
}

// expect allocates for contents that come later.
func (d *decoder) expect(p *plan, count int, entries bool, old run) pending {
	least := p.least
	if entries {
		least = p.key.least + p.elem.least
	}
	if !d.Require(count <= d.budget/least) {
		return pending{}
	}
	d.budget -= count * least
	next := pending{p, d.place(p.shape, count, entries, old), old, entries}
	d.queue = append(d.queue, next)
	return next
}

// shared reads a reference of shape s into a block.
func (d *decoder) shared(s *shape, contents *plan, old run) run {
	number := d.Below(len(d.blocks) + 1)
	if number == len(d.blocks) {
		p := d.blockPlan(contents)
		if p != contents {
			old = run{}
		}
		count := d.Below(math.MaxInt)
		if !d.Require(p == contents || p != nil && s.kind != mapKind) {
			return run{}
		}
		d.blocks = append(d.blocks, d.expect(p, count, s.kind == mapKind, old))
	}
	b := d.blocks[number]
	if !d.Require(b.entries == (s.kind == mapKind)) {
		return run{}
	}
	p, found := b.plan, b.dst
	if !b.entries {
		p, found = d.follow(p, found)
		count := 1
		if s.kind == sliceKind {
			count = d.Below(found.count + 1)
		}
		found.count = count
	}
	if d.Err == nil && p.shape != contents.shape {
		d.Fail(errSplit(s))
	}
	if d.Err != nil {
		return run{}
	}
	return found
}

// blockPlan reads the type of a new block, which is most often the one wanted.
func (d *decoder) blockPlan(wanted *plan) *plan {
	plans := d.plans[d.Below(len(d.plans))]
	for _, p := range plans {
		if p == wanted || len(plans) == 1 {
			return p
		}
	}
	if len(plans) > 1 {
		d.Fail(errSplit(wanted.shape))
	}
	return nil
}

func errSplit(s *shape) error {
	return changed(s.path, "shared its memory with a part that now has another type", "give both one type again")
}

// follow reads the way into a block, and gives the values from there on.
func (d *decoder) follow(p *plan, values run) (*plan, run) {
	steps := d.Below(math.MaxInt)
	d.Require(steps > 0)
	for step := 0; step < steps && d.Err == nil; step++ {
		if step > 0 && p.shape.kind != arrayKind {
			if i := d.Below(len(p.fields)); d.Err == nil {
				p, values = p.fields[i].plan, run{unsafe.Add(values.start, p.fields[i].offset), 1}
			}
			continue
		}
		if step > 0 {
			p, values.count = p.elem, p.shape.length
		}
		i := d.Below(values.count)
		values = run{values.at(i, p.shape.size), values.count - i}
	}
	return p, values
}
