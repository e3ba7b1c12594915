package planner

import (
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// unsaveable gives the first part of t that a checkpoint cannot hold, such as
// "Gate.report", and what it is, such as "a func". Why is empty if t can be
// saved. The path is also empty for an unnamed type that is itself at fault.
//
// These are the rules of runtime/internal/codec, and a test holds the two together.
func unsaveable(t types.Type, asKey bool) (path, why string) {
	return new(saveCheck).of(t, "", asKey)
}

// saveCheck has the types that have been met, since a type may be recursive.
type saveCheck struct{ values, keys typeutil.Map }

var (
	lockTypes = []string{"sync.Mutex", "sync.RWMutex", "sync.Once", "sync.WaitGroup"}
	// wholeTypes are saved without regard to their fields.
	wholeTypes = []string{
		"time.Time", "net/netip.Addr", "net/netip.AddrPort", "net/netip.Prefix",
		"strings.Builder", "bytes.Buffer", "math/big.Int", "math/big.Rat", "math/big.Float",
	}
)

func (c *saveCheck) of(t types.Type, path string, inKey bool) (string, string) {
	met := &c.values
	if inKey {
		met = &c.keys
	}
	if met.Set(t, true) != nil {
		return "", ""
	}
	name := qualifiedName(t)
	if path == "" && name != "" {
		path = types.Unalias(t).(*types.Named).Obj().Name()
	}
	if slices.Contains(wholeTypes, name) || slices.Contains(lockTypes, name) || !inKey && (isError(t) || hasOwnHook(t)) {
		return "", ""
	}
	switch u := t.Underlying().(type) {
	case *types.Signature:
		return path, "a func"
	case *types.Chan:
		return path, "a channel"
	case *types.Interface:
		return path, "an interface"
	case *types.Basic:
		if u.Kind() == types.UnsafePointer {
			return path, "an unsafe.Pointer"
		} else if u.Kind() == types.Uintptr {
			return path, "a uintptr"
		}
	case *types.Pointer:
		if inKey {
			return path, "a pointer in a key"
		} else if qualifiedName(u.Elem()) != flowPath+".Capability" {
			return c.of(u.Elem(), path, false)
		}
	case *types.Array:
		return c.of(u.Elem(), path, inKey)
	case *types.Slice:
		return c.of(u.Elem(), path, false)
	case *types.Map:
		if at, why := c.of(u.Key(), path, true); why != "" {
			return at, why
		}
		return c.of(u.Elem(), path, false)
	case *types.Struct:
		if name == "unique.Handle" {
			return path, "a unique.Handle"
		}
		return c.fields(u, path, inKey)
	}
	return "", ""
}

func (c *saveCheck) fields(s *types.Struct, path string, inKey bool) (at, why string) {
	if path != "" {
		path += "."
	}
	for i := 0; i < s.NumFields() && why == ""; i++ {
		f, exempt := s.Field(i), reflect.StructTag(s.Tag(i)).Get("df") == "-"
		switch {
		case f.Pkg().Path() == "time" && f.Name() == "wall":
			return "", "" // a type declared as time.Time
		case f.Name() == "_" || f.Pkg().Path() == "container/list" && f.Name() == "Value":
		case exempt && inKey:
			return path + f.Name(), "an exempt field in a key"
		case !exempt:
			at, why = c.of(f.Type(), path+f.Name(), inKey)
		}
	}
	return at, why
}

// qualifiedName is empty for a type that no package declares.
func qualifiedName(t types.Type) string {
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() != nil {
		return named.Obj().Pkg().Path() + "." + named.Obj().Name()
	}
	return ""
}

// hasOwnHook reports whether t declares MarshalBinary and UnmarshalBinary. Those
// of an embedded field would save that field alone.
func hasOwnHook(t types.Type) bool {
	methods := types.NewMethodSet(types.NewPointer(t))
	declares := func(name string, params, results []types.Type) bool {
		found := methods.Lookup(nil, name)
		if found == nil || len(found.Index()) > 1 {
			return false
		}
		signature := signatureOf(found.Type())
		return !signature.Variadic() && slices.EqualFunc(typesOf(signature.Params()), params, types.Identical) &&
			slices.EqualFunc(typesOf(signature.Results()), results, types.Identical)
	}
	data := types.NewSlice(types.Typ[types.Byte])
	return declares("MarshalBinary", nil, []types.Type{data, errorType}) && declares("UnmarshalBinary", []types.Type{data}, []types.Type{errorType})
}
