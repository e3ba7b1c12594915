package cell

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"unsafe"
)

var (
	errNotNumber  = errors.New("is not a number")
	errNotWhole   = errors.New("is not a whole number")
	errEitherMark = errors.New("could have a decimal point or a decimal comma; say which with file.DecimalPoint() or file.DecimalComma()")
	errWantPoint  = errors.New("has a decimal comma where a point is expected; if the file has decimal commas, use file.DecimalComma()")
	errWantComma  = errors.New("has a decimal point where a comma is expected; if the file has decimal points, use file.DecimalPoint()")
)

// exactDigits is how many digits always fit in an int64.
const exactDigits = 18

// digits reads the digits at an index onto the end of a value.
func digits(text string, i int, value uint64) (end int, _ uint64) {
	for ; i < len(text) && text[i]-'0' <= 9; i++ {
		value = 10*value + uint64(text[i]-'0')
	}
	return i, value
}

func signLength(text string) int {
	if text != "" && text[0] == '-' {
		return 1
	}
	return 0
}

func (c *column) integer(t reflect.Type, signed bool) Func {
	size := t.Size()
	// The greatest magnitudes of positive and of negative values.
	limits := [2]uint64{math.MaxUint64 >> (64 - 8*size), 0}
	if signed {
		limits = [2]uint64{limits[0] / 2, limits[0]/2 + 1}
	}
	errRange := fmt.Errorf("is outside the range of %v", t)
	return func(text string, into unsafe.Pointer) error {
		sign := signLength(text)
		end, value := digits(text, sign, 0)
		if end < len(text) || end == sign || end > exactDigits {
			exact, err := c.exact(text)
			switch {
			case err != nil:
				return err
			case !exact.IsInt():
				return errNotWhole
			case exact.Num().BitLen() > 64:
				return errRange
			}
			sign = -min(exact.Sign(), 0)
			value = exact.Abs(exact).Num().Uint64()
		}
		if value > limits[sign&1] {
			return errRange
		}
		if sign > 0 {
			value = -value
		}
		switch size {
		case 8:
			*(*uint64)(into) = value
		case 4:
			*(*uint32)(into) = uint32(value)
		case 2:
			*(*uint16)(into) = uint16(value)
		default:
			*(*uint8)(into) = uint8(value)
		}
		return nil
	}
}

// exact reads a number without rounding. Its size is bounded, so that this is quick.
func (c *column) exact(text string) (*big.Rat, error) {
	plain, err := c.plain(text)
	if err != nil {
		return nil, err
	}
	if value, err := strconv.ParseUint(plain, 10, 64); err == nil {
		return new(big.Rat).SetUint64(value), nil
	}
	if _, exponent, _ := strings.Cut(strings.ToLower(plain), "e"); len(plain) > 100 || len(exponent) > len("+000") {
		return nil, errors.New("has too many digits")
	}
	if exact, ok := new(big.Rat).SetString(plain); ok {
		return exact, nil
	}
	return nil, errNotNumber
}

// powersOfTen are exact, as is a value of as many digits, so one division rounds correctly.
var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

func (c *column) float(t reflect.Type) Func {
	bits := t.Bits()
	errRange := fmt.Errorf("is outside the range of %v", t)
	return func(text string, into unsafe.Pointer) (err error) {
		sign := signLength(text)
		end, mantissa := digits(text, sign, 0)
		count, decimals := end-sign, 0
		if end < len(text) && c.isMark(text[end]) {
			mark := end
			end, mantissa = digits(text, mark+1, mantissa)
			decimals = end - mark - 1
			count += decimals
		}
		var value float64
		switch simple := end == len(text) && count > 0; {
		case simple && count < len(powersOfTen) && bits == 64:
			if value = float64(mantissa) / powersOfTen[decimals]; sign > 0 {
				value = -value
			}
		case simple:
			value, err = strconv.ParseFloat(strings.Replace(text, ",", ".", 1), bits)
		default:
			if text, err = c.plain(text); err != nil {
				return err
			}
			value, err = strconv.ParseFloat(text, bits)
		}
		switch {
		case err != nil:
			return errRange
		case bits == 64:
			*(*float64)(into) = value
		default:
			*(*float32)(into) = float32(value)
		}
		return nil
	}
}

// isMark reports whether a byte is known to be the decimal mark, with nothing to learn from it.
func (c *column) isMark(b byte) bool {
	if c.style == Comma {
		return b == ','
	}
	return b == '.' && (c.style == Point || c.PointAssumed && c.Survey != nil)
}

// plain respells a number as strconv reads it.
func (c *column) plain(text string) (string, error) {
	text = strings.Replace(text, "−", "-", 1)
	withPoint, withComma := respell(text, '.', ","), respell(text, ',', ".")
	shown := Unsettled
	switch {
	case withPoint == "" && withComma == "":
		if notFinite.MatchString(text) {
			return text, nil
		}
		return "", errNotNumber
	case withPoint == withComma:
		return withPoint, nil
	case withComma == "":
		shown = Point
	case withPoint == "":
		shown = Comma
	}
	if c.PointAssumed && c.style == Unsettled {
		if shown == Comma {
			return "", errWantPoint
		}
		if !strings.Contains(text, ",") && (shown == Unsettled || c.Survey != nil) {
			return withPoint, nil
		}
	}
	switch err := c.settle(shown); {
	case err != nil:
		return "", err
	case c.style == Point && withPoint == "":
		return "", errWantPoint
	case c.style == Point:
		return withPoint, nil
	case c.style == Comma && withComma == "":
		return "", errWantComma
	case c.style == Comma:
		return withComma, nil
	case c.Surveying:
		return withPoint, nil // it is thrown away, and costs less than an error
	}
	return "", errEitherMark
}

var notFinite = regexp.MustCompile(`^(?i:nan|[-+]?inf(inity)?)$`)

// respell gives a number with a point and no grouping, or "" if it is not one with those marks.
func respell(text string, decimal byte, thousands string) string {
	start := 0
	if text != "" && (text[0] == '-' || text[0] == '+') {
		start = 1
	}
	end, _ := digits(text, start, 0)
	whole, count := text[:end], end-start
	for _, group := range [...]string{thousands, " ", "\u00a0", "\u202f", "'", "’"} {
		if count == 0 || count > 3 || text[start] == '0' || !strings.HasPrefix(text[end:], group) {
			continue
		}
		for strings.HasPrefix(text[end:], group) {
			from := end + len(group)
			if end, _ = digits(text, from, 0); end-from != 3 {
				return ""
			}
		}
		if whole = strings.ReplaceAll(text[:end], group, ""); strings.ContainsAny(text, "eE") {
			return ""
		}
		break
	}
	rest := text[end:]
	if rest != "" && rest[0] == decimal {
		last, _ := digits(rest, 1, 0)
		whole, rest, count = whole+"."+rest[1:last], rest[last:], count+last-1
	}
	if count == 0 || rest != "" && !exponent.MatchString(rest) {
		return ""
	}
	return whole + rest
}

var exponent = regexp.MustCompile(`^[eE][-+]?[0-9]+$`)
