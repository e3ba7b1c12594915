package leaves

import (
	"encoding"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/go-json-experiment/json"
)

// LoadInt reads a signed integer of some size.
func LoadInt(at unsafe.Pointer, size uintptr) int64 {
	switch size {
	case 8:
		return *(*int64)(at)
	case 4:
		return int64(*(*int32)(at))
	case 2:
		return int64(*(*int16)(at))
	}
	return int64(*(*int8)(at))
}

// LoadUint reads an unsigned integer of some size.
func LoadUint(at unsafe.Pointer, size uintptr) uint64 {
	return uint64(LoadInt(at, size)) & (1<<(8*size) - 1)
}

// AppendText adds the text of a value of kind Text, Error or Composite. The last is JSON.
func (l *Leaf) AppendText(to []byte, at unsafe.Pointer) ([]byte, error) {
	var text []byte
	var err error
	switch value := reflect.NewAt(l.Type, at).Interface(); l.Kind {
	case Error:
		if failure := *(*error)(at); failure != nil {
			return append(to, failure.Error()...), nil
		}
	case Text:
		marshaler, ok := value.(encoding.TextMarshaler)
		if !ok {
			return to, fmt.Errorf("the field %s is a %v, which has UnmarshalText but no MarshalText", l.Field, l.Type)
		}
		text, err = marshaler.MarshalText()
	default:
		text, err = json.Marshal(value, l.json)
	}
	if err != nil {
		return to, fmt.Errorf("the field %s: %w", l.Field, err)
	}
	return append(to, text...), nil
}
