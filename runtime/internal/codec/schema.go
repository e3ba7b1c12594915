package codec

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// node is one entry of a schema, which is a JSON array that starts with the root.
type node struct {
	Kind   string      `json:"kind"`
	Fields []nodeField `json:"fields,omitempty"`
	Length int         `json:"length,omitempty"`
	Key    int         `json:"key,omitempty"`
	Elem   int         `json:"elem,omitempty"`
}

type nodeField struct {
	Name string `json:"name"`
	Type int    `json:"type"`
}

// describe numbers the shapes and gives their schema. Shapes without parts share
// an entry, so that giving a number a named type changes nothing.
func describe(shapes []*shape) ([]byte, error) {
	var listed []*shape
	for _, s := range shapes {
		s.index = slices.IndexFunc(listed, func(other *shape) bool { return s.kind < structKind && other.kind < structKind && other.name == s.name })
		if s.index < 0 {
			s.index, listed = len(listed), append(listed, s)
		}
	}
	nodes := make([]node, len(listed))
	for i, s := range listed {
		n := &nodes[i]
		n.Kind, n.Length = s.name, s.length
		for _, f := range s.fields {
			n.Fields = append(n.Fields, nodeField{f.name, f.index})
		}
		if s.key != nil {
			n.Key = s.key.index
		}
		if s.elem != nil {
			n.Elem = s.elem.index
		}
	}
	return json.Marshal(nodes)
}

// plan reads one entry of a saved schema into one shape.
type plan struct {
	shape     *shape
	saved     kind // the kind of number that was saved
	fields    []plannedField
	kept      []span // exempt and added fields
	key, elem *plan
	least     int // the fewest bytes that the value itself can take
}

type plannedField struct {
	offset uintptr
	*plan
}

// reading is a saved schema, matched with a layout.
type reading struct {
	*layout
	first *plan
	plans [][]*plan // by entry; several if a saved type has since become two
	nodes []node
}

var errSchema = errors.New("the saved schema is damaged")

func (l *layout) match(schema []byte) (*reading, error) {
	r := &reading{layout: l}
	if err := json.Unmarshal(schema, &r.nodes); err != nil {
		return nil, fmt.Errorf("%w: %w", errSchema, err)
	}
	r.plans = make([][]*plan, len(r.nodes))
	var err error
	if r.first, err = r.planOf(0, l.root, ""); err != nil {
		return nil, err
	}
	for _, p := range slices.Concat(r.plans...) {
		p.measure()
	}
	return r, nil
}

func (r *reading) planOf(index int, s *shape, path string) (p *plan, err error) {
	if index < 0 || index >= len(r.nodes) {
		return nil, errSchema
	}
	if i := slices.IndexFunc(r.plans[index], func(p *plan) bool { return p.shape == s }); i >= 0 {
		return r.plans[index][i], nil
	}
	if path == "" {
		path = s.path
	}
	n := r.nodes[index]
	if !widens(n.Kind, s.name) {
		return nil, changed(path, "was saved as "+n.Kind+" and is now "+s.name, "change it back")
	}
	if n.Length != s.length {
		return nil, changed(path, fmt.Sprintf("was saved with %d elements and now has %d", n.Length, s.length), "change it back")
	}
	p = &plan{shape: s, saved: s.kind, kept: slices.Clone(s.exempt)}
	if number, ok := numberKinds[n.Kind]; ok {
		p.saved = number
	}
	r.plans[index] = append(r.plans[index], p)
	if s.key != nil {
		if p.key, err = r.planOf(n.Key, s.key, path); err != nil {
			return nil, err
		}
	}
	if s.elem != nil {
		p.elem, err = r.planOf(n.Elem, s.elem, path)
		return p, err
	}
	return p, r.planFields(p, n.Fields, path)
}

func (r *reading) planFields(p *plan, saved []nodeField, path string) error {
	added := slices.Clone(p.shape.fields)
	for _, was := range saved {
		i := slices.IndexFunc(added, func(f field) bool { return f.name == was.Name })
		if i < 0 {
			return changed(join(path, was.Name), "was saved, and has since been removed, renamed or exempted", "put the field back under that name")
		}
		part, err := r.planOf(was.Type, added[i].shape, join(path, was.Name))
		if err != nil {
			return err
		}
		p.fields = append(p.fields, plannedField{added[i].offset, part})
		added = slices.Delete(added, i, i+1)
	}
	for _, f := range added {
		p.kept = append(p.kept, span{f.offset, f.typ})
	}
	return nil
}

func changed(path, what, wayOut string) error {
	if path == "" {
		path = "the value"
	}
	return fmt.Errorf("%s %s; %s, or start afresh with an empty checkpoint directory", path, what, wayOut)
}

var numberKinds = func() map[string]kind {
	kinds := map[string]kind{}
	for basic, k := range basicKinds {
		if k != boolKind && k != stringKind {
			kinds[basic.String()] = k
		}
	}
	return kinds
}()

// widens reports whether every value of one kind is also one of another.
func widens(from, to string) bool {
	if _, ok := numberKinds[from]; !ok {
		return from == to
	}
	fromFamily, fromBits := splitNumber(from)
	toFamily, toBits := splitNumber(to)
	return fromFamily == toFamily && fromBits <= toBits || fromFamily == "uint" && toFamily == "int" && fromBits < toBits
}

func splitNumber(name string) (family string, bits int) {
	family = strings.TrimRight(name, "0123456789")
	bits, _ = strconv.Atoi(name[len(family):]) // zero for what is no number
	return family, bits
}

func (p *plan) measure() int {
	if p.least == 0 {
		for _, f := range p.fields {
			p.least += f.measure()
		}
		if p.shape.kind == arrayKind {
			p.least = p.shape.length * p.elem.measure()
		}
		p.least = max(p.least, 1)
	}
	return p.least
}
