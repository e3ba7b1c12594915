// Package joins tests the records that a join leaves unmatched, joins of many
// keys, and what the planner keeps from being sent to a join or a distinct.
package joins

import (
	"errors"
	"strconv"

	"github.com/dfgen/dfgen/generated_test/eventtime"
)

//go:generate go tool dfgen

type splits = eventtime.Splits

// isLeft divides one input of numbers between the sides of a join, whose key is half of each.
func isLeft(n int) bool { return n%2 == 0 }

type (
	place struct{ x, y int }
	item  struct {
		id int
		place
		name  string
		price int
	}
)

func itemOf(n int) item { return item{n / 2, place{n + 1, n + 2}, strconv.Itoa(n), n + 3} }

func (i item) total() int { return i.id + i.x + i.y + len(i.name) + i.price }

func refuse(int) (int, error) { return 0, errors.ErrUnsupported }

type (
	node struct {
		id    int
		links []link
	}
	link struct {
		to     int
		weight int8
	}
)

func addLinks(all *[]link, n node) { *all = append(*all, n.links...) }
