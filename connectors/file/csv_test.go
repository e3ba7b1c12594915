package file_test

import (
	"errors"
	"net/netip"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/dfgen/dfgen/connectors/file"
	"github.com/dfgen/dfgen/connectors/file/internal/readtest"
)

type sale = readtest.Sale

func readCSV[T any](t testing.TB, text string, options ...file.ReadOption) outcome[T] {
	return readAll(t, file.CSV[T](tempFile(t, text), options...), 1)
}

const cleanCSV = "item_id,name,price,day\n1,Zoë,1.125,2024-03-04\n2,\"a, \"\"b\"\"\nc\",1234.5,2024-03-25\n"

var cleanSales = []sale{
	{ItemID: 1, Name: "Zoë", Price: 1.125, Day: day(2024, 3, 4)},
	{ItemID: 2, Name: "a, \"b\"\nc", Price: 1234.5, Day: day(2024, 3, 25)},
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanCSV) }
	separated := func(by string) string { return edit(", ", ", ", ",", by) }
	for name, text := range map[string]string{
		"clean":              cleanCSV,
		"UTF-8 mark":         "\uFEFF" + edit("item_id", `"item_id"`),
		"UTF-16 with tabs":   utf16(t, unicode.LittleEndian, separated("\t")),
		"CRLF":               edit("\n", "\r\n"),
		"CR":                 edit("\n", "\r"),
		"no last newline":    strings.TrimSpace(cleanCSV),
		"gzip":               gzipped(t, cleanCSV),
		"zstd":               zstded(t, cleanCSV),
		"all quoted":         "\"item_id\",\"name\",\"price\",\"day\"\r\n\"1\",\"Zoë\",\" 1.125\",\"2024-03-04\"\r\n" + strings.SplitAfterN(cleanCSV, "\n", 3)[2],
		"bars":               separated("|"),
		"spaces":             separated(" , "),
		"decimal commas":     edit(", ", ", ", ",", ";", "1.125", "1,125", "1234.5", "1.234,5"),
		"thousands":          edit("1234.5", `"1,234.5"`),
		"other names":        edit("item_id,name", "\"Item\nID\",NAME "),
		"title":              "Sales, \"all\n\nsep=,\n" + cleanCSV,
		"empty rows":         edit("04\n", "04\n\n  \n,,,\n") + ",,,\n\n",
		"trailing separator": edit("day\n", "day,\n", "04\n", "04,\n"),
		"day first":          edit("2024-03-04", "04/03/2024", "2024-03-25", "25/03/2024"),
		"month first":        edit("2024-03-04", "3/4/2024", "2024-03-25", "3/25/2024"),
		"other order":        "day,more,price,name,itemid\n2024-03-04,,1.125,Zoë,1.0\n2024-03-25,5\" nail,1.2345e3,\"a, \"\"b\"\"\nc\",2\n",
	} {
		t.Run(name, func(t *testing.T) { readCSV[sale](t, text).is(t, cleanSales) })
	}
	readCSV[sale](t, edit("ë", "\xeb"), file.Encoding("latin1")).is(t, cleanSales)
	readCSV[sale](t, separated("~"), file.Separator('~')).is(t, cleanSales)
	readCSV[sale](t, edit("item_id,name,price,day\n", ""), file.Columns("item id", "name", "price", "day")).is(t, cleanSales)
	readCSV[sale](t, "item_id,name,price,day").is(t, nil)
}

func TestCSVRejectsRowsAndGoesOn(t *testing.T) {
	readCSV[sale](t, cleanCSV+`x,a,1,2024-01-01
3,a,,2024-01-01
3,a,1
3,Smith, J,1,2024-01-01
3,"a"b,1,2024-01-01
3,Zo`+"\xeb"+`,1,2024-01-01
3,"two
lines",1,2024-02-30
3,"open,1,2024-01-01
4,a,1,2024-01-01
`).is(t, cleanSales,
		`lines.txt:5: column "item_id": "x" is not a number`,
		`lines.txt:6: column "price": "" is empty; if the value is optional, make its field a pointer`,
		`lines.txt:7: the row "3,a,1" has 3 cells where there are 4 columns`,
		`lines.txt:8: the row "3,Smith, J,1,2024-01-01" has 5 cells`,
		`lines.txt:9: column "name": "\"a\"b" goes on after its closing quote`,
		`lines.txt:10: column "name": "Zo\xeb" is not UTF-8; name the file's encoding, as in file.Encoding`,
		`lines.txt:11: column "day": "2024-02-30" is not on the calendar`,
		`lines.txt:13: a quote opens in this row and is not closed`)
}

func TestBadCellStopsARunThatDoesNotReadFailed(t *testing.T) {
	err := readtest.Strict(tempFile(t, cleanCSV+"3,a,free,2024-01-01\n"), func(sale) {}).Run(t.Context())
	wantError(t, err, `lines.txt:5: column "price": "free" is not a number`)
}

func TestCSVFilesThatCannotBeRead(t *testing.T) {
	for text, want := range map[string]string{
		"Sales\nitem_id;name;cost;day\n1;a;2;\n": `lines.txt:2: the field Price has no column "Price" among ["item_id" "name" "cost" "day"]`,
		"item_id,name,name,price,day\n":          `the field Name could be column 2, "name", or column 3, "name"`,
		strings.Repeat("1,a,2,3\n", 1000):        "if the file has no header, use file.Columns",
		"i\x00d\x00,\x00\n\x00":                  "file.Encoding",
		"":                                       "lines.txt: the file is empty",
		gzipped(t, cleanCSV)[:40]:                "lines.txt cannot be decompressed to its end",
	} {
		wantError(t, readCSV[sale](t, text).err, want)
	}
	wantError(t, readCSV[struct{ C chan int }](t, "c\n").err, "the field C is a chan int")
	for want, option := range map[string]file.ReadOption{
		"file.Encoding":  file.Encoding("klingon"),
		"file.Separator": file.Separator('"'),
		"file.Columns":   file.Columns("name"),
		"file.TimeZone":  file.TimeZone(nil),
		"file.UnixTime":  file.UnixTime(0),
	} {
		wantError(t, readCSV[sale](t, cleanCSV, option).err, want)
	}
}

func TestCSVRowPastTheLimit(t *testing.T) {
	text := "a\nb\n\"" + strings.Repeat(strings.Repeat("x", 1023)+"\n", file.MaxLineBytes/1024+100)
	wantError(t, readCSV[struct{ A string }](t, text).err, "lines.txt:3: the record is longer than the limit of 64 MiB")
}

func TestCSVOptionalFields(t *testing.T) {
	type optional struct {
		N    *int
		Text *string
	}
	readCSV[optional](t, "n,text\n0,\nNA,NA\n,\"\"\nx,\n").is(t,
		[]optional{{N: new(0)}, {Text: new("NA")}, {Text: new("")}}, `"x" is not a number`)
	wantError(t, readCSV[optional](t, "n\n1\n").err, "the field Text has no column")
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	type inner struct{ X, Y int8 }
	type everything struct {
		Text  string
		Big   uint64
		Small float32
		Yes   bool
		At    time.Time
		Took  time.Duration
		Host  netip.Addr `csv:"from" json:"from"`
		Raw   []byte
		Tags  []string
		Sizes map[int]float64
		Inner *inner
	}
	want := []everything{
		{"=1+1", 1<<64 - 1, 0.1, true, time.Unix(1, 5).UTC(), time.Minute, netip.IPv6Loopback(), []byte{0, 1}, []string{"a"}, map[int]float64{1: 2}, &inner{-128, 127}},
		{" '-\r\n\"\u2028", 0, 1e30, false, day(1, 1, 1), 0, netip.IPv4Unspecified(), []byte{2}, []string{}, map[int]float64{}, nil},
	}
	path := filepath.Join(t.TempDir(), "out.gz")
	for _, format := range []struct {
		sink  *file.Sink[everything]
		input file.RecordInput[everything]
	}{{file.WriteCSV[everything](path), file.CSV[everything](path)}, {file.WriteJSONL[everything](path), file.JSONL[everything](path)}} {
		complete(t, format.sink, want...)
		got := readAll(t, format.input, 1)
		if len(got.rejected) > 0 {
			got.err = errors.New(got.rejected[0])
		}
		if must(t, got.err); !reflect.DeepEqual(got.records, want) {
			t.Errorf("got %v\nwant %v", got.records, want)
		}
	}
}
