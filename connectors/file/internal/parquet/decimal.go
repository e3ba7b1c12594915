package parquet

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"unsafe"

	"github.com/dfgen/dfgen/connectors/file/internal/leaves"
)

// maxScale is far more than any writer's.
const maxScale = 1000

func fromDecimal(c *column, to *leaves.Leaf) store[int64] {
	slow := through(func(value int64) string { return decimalText(strconv.FormatInt(value, 10), c.scale) }, fromDecimalText(c, to))
	if slow == nil || to.Kind != leaves.Float || to.Size != 8 || c.scale > 22 {
		return slow
	}
	// A float64 holds both numbers exactly, so their quotient is the nearest one.
	divisor := math.Pow10(c.scale)
	return func(at unsafe.Pointer, value int64) error {
		if value < -1<<53 || value > 1<<53 {
			return slow(at, value)
		}
		return assign(at, float64(value)/divisor)
	}
}

func fromDecimalText(c *column, to *leaves.Leaf) store[string] {
	switch {
	case c.scale < 0 || c.scale > maxScale:
		return nil
	case to.Kind == leaves.Float:
		put := fromFloat(to)
		return func(at unsafe.Pointer, text string) error {
			value, err := strconv.ParseFloat(text, int(8*to.Size))
			if err != nil {
				return misfit(text, to)
			}
			return put(at, value)
		}
	case to.Kind == leaves.Int, to.Kind == leaves.Uint:
		put := intoInteger(to)
		return func(at unsafe.Pointer, text string) error {
			whole, fraction, _ := strings.Cut(text, ".")
			value, err := strconv.ParseInt(whole, 10, 64)
			if err != nil || strings.Trim(fraction, "0") != "" {
				return misfit(text, to)
			}
			return put(at, value)
		}
	}
	return intoText(to)
}

// wideDigits reads a big-endian number in two's complement.
func wideDigits(value string) string {
	number := new(big.Int).SetBytes([]byte(value))
	if value != "" && value[0] >= 0x80 {
		number.Sub(number, new(big.Int).Lsh(big.NewInt(1), uint(8*len(value))))
	}
	return number.String()
}

// decimalText puts a point before the last scale digits.
func decimalText(number string, scale int) string {
	if scale == 0 {
		return number
	}
	digits := strings.TrimPrefix(number, "-")
	sign := number[:len(number)-len(digits)]
	digits = strings.Repeat("0", max(0, scale+1-len(digits))) + digits
	return sign + digits[:len(digits)-scale] + "." + digits[len(digits)-scale:]
}
