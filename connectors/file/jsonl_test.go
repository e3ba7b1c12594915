package file_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/dfgen/dfgen/connectors/file"
)

func readJSONL[T any](t testing.TB, text string, options ...file.ReadOption) outcome[T] {
	return readAll(t, file.JSONL[T](tempFile(t, text), options...), 1)
}

func TestJSONLAsPeopleSaveIt(t *testing.T) {
	readJSONL[sale](t, "\uFEFF"+`{"item_id":1,"name":"Zo\u00eb","price":1.125,"day":"04/03/2024"}`+"\r\n \r\n"+
		` { "more" : [{"a":null}], "Day":"25/03/2024", "price":"1234.5", "Item ID":2.0, "n\u0061me":"a, \"b\"\nc" } `).is(t, cleanSales)
	readJSONL[sale](t, "").is(t, nil)
}

func TestJSONLLeavesNoSilentZero(t *testing.T) {
	type inner struct{ N int }
	type record struct {
		ID   int `json:"id"`
		Opt  *inner
		Omit string  `json:",omitempty"`
		List []inner `json:",omitzero"`
	}
	readJSONL[record](t, `{"id":1}
{"_id":"other","id":2,"ID":{},"opt":null,"list":null}
{"id":3,"opt":{"n":4},"list":[{"n":5}]}
{}
{"id":null}
{"id":1.5}
{"id":[1]}
{"id":1,"id":2}
{"id":1,"opt":{}}
{"id":1,"omit":7}
{"id":1,"list":[{"n":1},{"n":true}]}
null
{"id":1,}
{"id":1} {"id":2}
{"id":1,"omit":"cut sho
{"id":1,"omit":"Zo`+"\xeb"+`"}
[{"id":1}]
{"x":`+strings.Repeat("[", 100_000)).is(t, []record{{ID: 1}, {ID: 2}, {ID: 3, Opt: &inner{4}, List: []inner{{5}}}},
		`lines.txt:4: key "id": is missing; if the value is optional, make its field a pointer`,
		`:5: key "id": is null`,
		`:6: key "id": "1.5" is not a whole number`,
		`:7: key "id": "[1]" is not a number`,
		`:8: key "id": is there twice`,
		`:9: key "Opt.N": is missing`,
		`:10: key "Omit": "7" is not a string`,
		`:11: key "List[1].N": "true" is not a number`,
		`:12: the record is null`,
		`:13: invalid JSON at byte 9 of the line: "}" is where there should be a key`,
		`:14: invalid JSON at byte 10`,
		`should be a closing quote`,
		`Zo\xeb\"}" is not UTF-8; name the file's encoding`,
		`JSON Lines has an object on each line`,
		`no more than 1000 levels of nesting`)
}

func TestJSONLOtherTypes(t *testing.T) {
	type tree struct {
		Raw      json.RawMessage
		Pair     [2]int
		Children []tree
	}
	readJSONL[tree](t, `{"children":[{"raw":null,"pair":[3,4],"children":null}],"raw":{"a": 1},"pair":[1,2]}
{"raw":1,"pair":[1],"children":[]}`).is(t,
		[]tree{{[]byte(`{"a": 1}`), [2]int{1, 2}, []tree{{[]byte("null"), [2]int{3, 4}, nil}}}}, `key "Pair": has 1 elements, not 2`)
	readJSONL[map[string]any](t, `{"a":[1,"b"],"c":null}`).is(t, []map[string]any{{"a": []any{1.0, "b"}, "c": nil}})
	wantError(t, readJSONL[struct{ F func() }](t, "{}").err, "a func() cannot be read from JSON")
}

// Damaged lines must be accepted exactly when encoding/json accepts them.
func TestJSONLAgreesWithEncodingJSON(t *testing.T) {
	const sample = `{"a":[-1.5e+3,0,true,false,null,{}],"text":"x\n\u00e9\\é","b":{"c":[]}}`
	const alphabet = `{}[]",:\ 0-.eu` + "\t\x01\x00"
	type record struct {
		Text *string `json:"text"`
	}
	random := rand.New(rand.NewPCG(5, 6))
	var text strings.Builder
	var want []record
	var rejected []string
	for range 20_000 {
		at, letter := 1+random.IntN(len(sample)-1), random.IntN(len(alphabet))
		line := sample[:at] + alphabet[letter:letter+random.IntN(2)] + sample[min(at+random.IntN(3), len(sample)):]
		var r record
		if err := json.Unmarshal([]byte(line), &r); err != nil || !utf8.ValidString(line) {
			rejected = append(rejected, "lines.txt:")
		} else if r.Text == nil {
			continue // the key is damaged, and could still be the same but for spacing
		} else {
			want = append(want, r)
		}
		text.WriteString(line + "\n")
	}
	readJSONL[record](t, text.String()).is(t, want, rejected...)
}
