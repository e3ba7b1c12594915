package file_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/dfgen/dfgen/connectors/file"
)

type oneCell[V any] struct{ Value V }

// column reads cells from a file with semicolons, which leaves the decimal mark open.
func column[V any](t testing.TB, cells string, options ...file.ReadOption) (got outcome[V]) {
	rows := readCSV[oneCell[V]](t, "value;\n"+cells, options...)
	for _, row := range rows.records {
		got.records = append(got.records, row.Value)
	}
	got.rejected, got.err = rows.rejected, rows.err
	return got
}

func TestNumbers(t *testing.T) {
	column[float64](t, "1.234\n-.5\n+2.\n1e3\n−4\n1,234.5\n1 234\n1'000'000\n-Inf").is(t, []float64{1.234, -.5, 2, 1000, -4, 1234.5, 1234, 1e6, math.Inf(-1)})
	column[float64](t, "1.234\n1,234\n0,125\n1\u00a0234,5\n12.5").is(t, []float64{1234, 1.234, .125, 1234.5}, `:6: column "value": "12.5" has a decimal point where a comma is expected`)
	column[float64](t, "1.234\n7").is(t, []float64{7}, `"1.234" could have a decimal point or a decimal comma; say which with file.DecimalPoint() or file.DecimalComma()`)
	column[float64](t, "1.234", file.DecimalPoint()).is(t, []float64{1.234})
	column[float64](t, "1.234", file.DecimalComma()).is(t, []float64{1234})
	column[float32](t, "1e39").is(t, nil, "outside the range of float32")
	for _, bad := range []string{"-", ".", "1_000", "0x10", "1,23,4", "12 5", "(5)", "5-", "$5", "1e", "１"} {
		column[float64](t, bad).is(t, nil, "is not a number")
	}
	column[int8](t, "-128\n127\n12.0\n1e2\n007\n128\n-129\n1.5\n1e99999999").is(t, []int8{-128, 127, 12, 100, 7}, "range of int8", "range of int8", "not a whole", "too many digits")
	column[int64](t, "-9223372036854775808\n9223372036854775807\n9223372036854775808").is(t, []int64{math.MinInt64, math.MaxInt64}, "range of int64")
	column[uint64](t, "18446744073709551615\n18446744073709551616\n-1").is(t, []uint64{math.MaxUint64}, "range", "range")
	column[bool](t, "TRUE\nno\n1\n2").is(t, []bool{true, false, true}, "neither true nor false")
}

func TestOtherColumnsSettleWhatOneCannot(t *testing.T) {
	type pair struct{ A, B float64 }
	readCSV[pair](t, "a;b\n1.234;1\n2;0,5\n").is(t, []pair{{1234, 1}, {2, .5}})
	readCSV[pair](t, "a;b\n1.234;0,5\n0.5;1\n").is(t, []pair{{1.234, .5}, {.5, 1}})
	readCSV[pair](t, "a,b\n\"1,234\",1.234\n\"0,5\",1\n2,0.5").is(t, []pair{{1234, 1.234}, {2, .5}}, "file.DecimalComma()")
	readCSV[pair](t, "a,b\n\"1,234\",1\n").is(t, nil, "could have a decimal point or a decimal comma")
}

func TestFloatsAreRoundedAsByStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var cells strings.Builder
	var want []float64
	for range 5000 {
		text := strconv.FormatFloat(random.NormFloat64()*math.Pow10(random.IntN(16)-4), 'f', random.IntN(18), 64)
		value, err := strconv.ParseFloat(text, 64)
		must(t, err)
		want = append(want, value)
		fmt.Fprintln(&cells, text)
	}
	column[float64](t, cells.String()).is(t, want)
}

func TestSpellingsOfTimes(t *testing.T) {
	date := day(2024, 3, 25)
	evening := date.Add(18*time.Hour + 5*time.Minute)
	for want, spellings := range map[time.Time][]string{
		date.AddDate(0, 0, 5).Add(-time.Hour): {"2024-03-30T00:00:00+01:00"},
		date:                                  {"2024-03-25", "2024/3/25", "20240325", "25.03.2024", "3/25/2024", "25-Mar-2024", "25. March 2024", "March 25, 2024", "Monday, 25 March 2024", "3/25/2024 12:00 AM"},
		evening: {"2024-03-25T18:05:00Z", "2024-03-25 18:05", "2024-03-25 23:35:00+05:30", "2024-03-25T14:05:00-0400", "2024-03-25 19:05:00+01",
			"3/25/2024, 6:05:00 PM", "25/Mar/2024:19:05:00 +0100", "Mon, 25 Mar 2024 18:05:00 GMT", "2024-03-25 19:05:00 +0100 CET"},
		evening.Add(120 * time.Millisecond): {"2024-03-25T18:05:00.12Z", "2024-03-25 18:05:00,1200000001"},
	} {
		for _, spelling := range spellings {
			column[time.Time](t, spelling).is(t, []time.Time{want})
		}
	}
	for spelling, want := range map[string]string{
		"03/04/2024":           `"03/04/2024" could have the day or the month first; say which with file.DayFirst() or file.MonthFirst()`,
		"25/03/24":             "file.TimeLayout",
		"45376":                "file.UnixTime",
		"2023-02-29":           "not on the calendar",
		"2024-02-30T10:00:00Z": "not on the calendar",
		"2024-03-25T10:60:00Z": "not on the calendar",
		"2024-03-25 24:00":     "not on the calendar",
		"2024-03-25 13:00 PM":  "file.TimeLayout",
		"2024-03-25 18:05 CST": "abbreviation",
		"2024-03-25 18:05 +":   "file.TimeLayout",
	} {
		column[time.Time](t, spelling).is(t, nil, want)
	}
	column[time.Time](t, "03/04/2024\n25/03/2024\n03/25/2024").is(t, []time.Time{day(2024, 4, 3), date}, "has the month first where the day is expected")
	column[time.Time](t, "03/04/2024", file.MonthFirst()).is(t, []time.Time{day(2024, 3, 4)})
	column[time.Time](t, "03/04/2024", file.DayFirst()).is(t, []time.Time{day(2024, 4, 3)})
	column[time.Time](t, "25/03/24\n2024", file.TimeLayout("02/01/06")).is(t, []time.Time{date}, "does not fit the layout")
	column[time.Time](t, "18:05 CST", file.TimeLayout("15:04 MST")).is(t, nil, "abbreviation")
	column[time.Time](t, "1500\n-0.5", file.UnixTime(time.Millisecond)).is(t, []time.Time{time.UnixMilli(1500), time.UnixMicro(-500)})
}

func TestTimeZone(t *testing.T) {
	paris, err := time.LoadLocation("Europe/Paris")
	must(t, err)
	column[time.Time](t, "2024-03-31 01:00\n2024-03-31 03:00\n2024-03-31T00:00Z\n2024-03-31 02:30\n2024-10-27 02:30", file.TimeZone(paris)).is(t,
		[]time.Time{day(2024, 3, 31), day(2024, 3, 31).Add(time.Hour), day(2024, 3, 31)}, "skipped or repeated", "skipped or repeated")
}

func TestOrdinalsCompactTimesAndYearsAtTheEnd(t *testing.T) {
	evening := day(2024, 3, 2).Add(18*time.Hour + 5*time.Minute)
	for text, want := range map[string]time.Time{
		"2nd March 2024": day(2024, 3, 2), "March 2nd, 2024": day(2024, 3, 2), "20240302T180500Z": evening,
		"Sat Mar  2 18:05:00 2024": evening, "Sat Mar  2 06:05:00 PM UTC 2024": evening, "Sat Mar 02 19:05:00 +0100 2024": evening,
	} {
		column[time.Time](t, text).is(t, []time.Time{want})
	}
	for _, bad := range []string{"Mar  2 18:05:00", "Mar 2 18:05 -0100", "2xx March 2024", "20240302T1805001"} {
		column[time.Time](t, bad).is(t, nil, "is not a date or time")
	}
}
