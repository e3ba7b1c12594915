package codec

import (
	"container/list"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"
)

// layout is a compiled type. planner/saveable.go has the same rules, for go/types.
type layout struct {
	root    *shape
	schema  []byte
	carries bool // some part keeps what the destination has, so Copy must follow old references
}

// inPlace reports whether the type is a pointer that is written through.
func (l *layout) inPlace() bool {
	return l.root.kind == pointerKind && (l.root.elem.typ.Kind() == reflect.Struct || l.root.elem.kind == opaqueKind)
}

type compiler struct {
	known    map[cacheKey]*shape
	shapes   []*shape
	carrying bool // it is for a [Carrier]
}

func (c *compiler) compile(t reflect.Type, asKey bool) (*layout, error) {
	c.known = map[cacheKey]*shape{}
	root, err := c.shapeOf(t, "", asKey)
	if err != nil {
		return nil, err
	}
	l := &layout{root: root}
	for _, s := range c.shapes {
		s.finish()
		l.carries = l.carries || s.exempt != nil || s.kind == nothingKind
	}
	l.schema, err = describe(c.shapes)
	return l, err
}

var (
	timeType    = reflect.TypeFor[time.Time]()
	zoneType    = reflect.TypeFor[*time.Location]()
	errorType   = reflect.TypeFor[error]()
	elementType = reflect.TypeFor[list.Element]()
	lockTypes   = []reflect.Type{
		reflect.TypeFor[sync.Mutex](), reflect.TypeFor[sync.RWMutex](), reflect.TypeFor[sync.Once](), reflect.TypeFor[sync.WaitGroup](),
	}
)

var basicKinds = map[reflect.Kind]kind{
	reflect.Bool: boolKind, reflect.String: stringKind,
	reflect.Int8: int8Kind, reflect.Int16: int16Kind, reflect.Int32: int32Kind, reflect.Int64: int64Kind,
	reflect.Uint8: uint8Kind, reflect.Uint16: uint16Kind, reflect.Uint32: uint32Kind, reflect.Uint64: uint64Kind,
	reflect.Float32: float32Kind, reflect.Float64: float64Kind, reflect.Complex64: complex64Kind, reflect.Complex128: complex128Kind,
}

var refusedKinds = map[reflect.Kind]string{
	reflect.Func: "a func", reflect.Chan: "a channel", reflect.Interface: "an interface",
	reflect.UnsafePointer: "an unsafe.Pointer", reflect.Uintptr: "a uintptr",
}

func (c *compiler) add(t reflect.Type, path string, inKey bool) *shape {
	if path == "" && t.PkgPath() != "" && t.Kind() != reflect.UnsafePointer {
		path = baseName(t)
	}
	s := &shape{typ: t, size: t.Size(), path: path, inKey: inKey}
	c.shapes = append(c.shapes, s)
	return s
}

// baseName gives a type's name without its type arguments.
func baseName(t reflect.Type) string {
	name, _, _ := strings.Cut(t.Name(), "[")
	return name
}

func (c *compiler) shapeOf(t reflect.Type, path string, inKey bool) (*shape, error) {
	if s := c.known[cacheKey{t, inKey}]; s != nil {
		return s, nil
	}
	s := c.add(t, path, inKey)
	c.known[cacheKey{t, inKey}] = s
	if inKey && t.Kind() == reflect.Pointer {
		return nil, &UnsaveableError{s.path, "a pointer in a key"}
	}
	if s.recognize() {
		return s, nil
	}
	return s, c.takeApart(s)
}

// recognize completes the shape of a type that is not saved by its layout.
func (s *shape) recognize() bool {
	t := s.typ
	if s.opaque = opaqueOf(t, s.inKey); s.opaque != nil {
		s.kind, s.name, s.exempt = opaqueKind, s.opaque.name, exemptWithin(t, 0)
		return true
	}
	handle := slices.IndexFunc(handleTypes, func(h handleType) bool { return t.Kind() == reflect.Pointer && h.is(t) })
	switch {
	case handle >= 0:
		s.kind, s.name, s.handle = handleKind, "handle", handleTypes[handle].append
	case t.Kind() == reflect.Struct && t.ConvertibleTo(timeType):
		s.kind, s.name = timeKind, "time"
	case t == zoneType:
		s.kind, s.name = zoneKind, "zone"
	case t == errorType && !s.inKey:
		s.kind, s.name = errorKind, "error"
	case slices.Contains(lockTypes, t):
		s.kind, s.name = nothingKind, "struct"
	default:
		return false
	}
	return true
}

func (c *compiler) takeApart(s *shape) (err error) {
	t := s.typ
	s.name = t.Kind().String()
	switch t.Kind() {
	case reflect.Int:
		s.kind, s.name = int32Kind+kind(s.size/8), "int64"
	case reflect.Uint:
		s.kind, s.name = uint32Kind+kind(s.size/8), "uint64"
	case reflect.Struct:
		s.kind = structKind
		err = c.addFields(s)
	case reflect.Array:
		s.kind, s.length = arrayKind, t.Len()
		s.elem, err = c.shapeOf(t.Elem(), s.path, s.inKey)
	case reflect.Pointer:
		s.kind, s.name = pointerKind, "pointer"
		s.elem, err = c.shapeOf(t.Elem(), s.path, false)
	case reflect.Slice:
		s.kind = sliceKind
		s.elem, err = c.shapeOf(t.Elem(), s.path, false)
	case reflect.Map:
		s.kind = mapKind
		if s.key, err = c.shapeOf(t.Key(), s.path, true); err == nil {
			s.elem, err = c.shapeOf(t.Elem(), s.path, false)
		}
	default:
		if why := refusedKinds[t.Kind()]; why != "" {
			return &UnsaveableError{s.path, why}
		}
		s.kind = basicKinds[t.Kind()]
	}
	return err
}

func (c *compiler) addFields(s *shape) error {
	if s.typ.PkgPath() == "unique" {
		return &UnsaveableError{s.path, "a unique.Handle"} // a copy would not be == to the original
	}
	entry := c.carrying && isEntry(s.typ)
	for f := range s.typ.Fields() {
		path := join(s.path, f.Name)
		if entry {
			path = "" // which starts again from the user's type
		}
		switch {
		case f.Name == "_":
		case isExempt(f) && s.inKey:
			return &UnsaveableError{path, "an exempt field in a key"}
		case isExempt(f) && !entry:
			s.exempt = append(s.exempt, span{f.Offset, f.Type})
		case slices.Contains(lockTypes, f.Type):
			s.lock = true
		case s.typ == elementType && f.Name == "Value":
			value := c.add(f.Type, path, false)
			value.kind, value.name = listValueKind, "any"
			s.fields = append(s.fields, field{f.Name, f.Offset, value})
		default:
			part, err := c.shapeOf(f.Type, path, s.inKey || entry && f.Name == "Key")
			if err != nil {
				return err
			}
			s.fields = append(s.fields, field{f.Name, f.Offset, part})
		}
	}
	return nil
}

func isExempt(f reflect.StructField) bool { return f.Tag.Get("df") == "-" }

// exemptWithin gives the exempt fields of a struct and of the structs in it.
func exemptWithin(t reflect.Type, offset uintptr) []span {
	if t.Kind() != reflect.Struct {
		return nil
	}
	var spans []span
	for f := range t.Fields() {
		if isExempt(f) {
			spans = append(spans, span{offset + f.Offset, f.Type})
		} else {
			spans = append(spans, exemptWithin(f.Type, offset+f.Offset)...)
		}
	}
	return spans
}

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}
