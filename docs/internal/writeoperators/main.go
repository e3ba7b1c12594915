// Writeoperators writes operators.md, in the working directory, from the planner's operator table.
package main

import (
	"log"
	"os"

	"github.com/dfgen/dfgen/planner"
)

const head = "<!-- Generated from the planner's operator table by go generate. DO NOT EDIT. -->\n\n" +
	"# Operators\n\n" +
	"`T` is the type of the incoming records, `K` of their key, and `V` of what `f` gives. In a join, `U` is the other stream's.\n" +
	"[Arguments](language.md#arguments) has the forms of `f`, and [Streams and names](language.md#streams-and-names) the\n" +
	"ports, such as `.failed`. Each `d` is a `time.Duration`.\n\n" +
	"An example is the body of a dataflow, run on two workers. Its output is shown with commas between the lines, which may\n" +
	"come in another order unless they are sorted.\n\n"

func main() {
	if err := os.WriteFile("operators.md", []byte(head+planner.Reference()), 0o666); err != nil {
		log.Fatal(err)
	}
}
