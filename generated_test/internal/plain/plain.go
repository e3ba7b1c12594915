// Package plain computes what operators should give, with loops and Go maps.
package plain

import (
	"cmp"
	"slices"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/runtime/flow"
)

// FlatMap replaces each record with any number, at the same time.
func FlatMap[T, U any](records []fixture.Timed[T], f func(T) []U) (result []fixture.Timed[U]) {
	for _, r := range records {
		result = append(result, fixture.At(r.At, f(r.Record)...)...)
	}
	return result
}

// Map replaces each record with one.
func Map[T, U any](records []fixture.Timed[T], f func(T) U) []fixture.Timed[U] {
	return FlatMap(records, func(record T) []U { return []U{f(record)} })
}

// Partition separates the records that f accepts from the others.
func Partition[T any](records []fixture.Timed[T], f func(T) bool) (accepted, rest []fixture.Timed[T]) {
	for _, r := range records {
		if f(r.Record) {
			accepted = append(accepted, r)
		} else {
			rest = append(rest, r)
		}
	}
	return accepted, rest
}

// Move puts each record at the time that f gives.
func Move[T any](records []fixture.Timed[T], f func(flow.Time, T) flow.Time) (result []fixture.Timed[T]) {
	for _, r := range records {
		result = append(result, fixture.At(f(r.At, r.Record), r.Record)...)
	}
	return result
}

// Group gathers the records of each time and key, in the order of first appearance.
func Group[T any, K comparable](records []fixture.Timed[T], key func(T) K) (groups []fixture.Timed[flow.Keyed[K, []T]]) {
	places := map[fixture.Timed[K]]int{}
	for _, r := range records {
		id := fixture.Timed[K]{At: r.At, Record: key(r.Record)}
		if _, known := places[id]; !known {
			places[id] = len(groups)
			groups = append(groups, fixture.At(r.At, flow.Keyed[K, []T]{Key: id.Record})...)
		}
		group := &groups[places[id]].Record
		group.Value = append(group.Value, r.Record)
	}
	return groups
}

// Gather gives the records of each time.
func Gather[T any](records []fixture.Timed[T]) []fixture.Timed[[]T] {
	return Values(Group(records, NoKey[T]))
}

// NoKey puts all records in one group.
func NoKey[T any](T) struct{} { return struct{}{} }

// Values drops the keys.
func Values[K comparable, V any](results []fixture.Timed[flow.Keyed[K, V]]) []fixture.Timed[V] {
	return Map(results, func(result flow.Keyed[K, V]) V { return result.Value })
}

// Aggregate gives f of the records of each time and key.
func Aggregate[T, V any, K comparable](records []fixture.Timed[T], key func(T) K, f func([]T) V) []fixture.Timed[flow.Keyed[K, V]] {
	return Map(Group(records, key), func(group flow.Keyed[K, []T]) flow.Keyed[K, V] {
		return flow.Keyed[K, V]{Key: group.Key, Value: f(group.Value)}
	})
}

// Running gives f of all of a key's records so far, at each time when that changes.
func Running[T any, K, V comparable](records []fixture.Timed[T], key func(T) K, f func([]T) V) (results []fixture.Timed[flow.Keyed[K, V]]) {
	soFar, last := map[K][]T{}, map[K]V{}
	for _, group := range Group(ByTime(records), key) {
		k := group.Record.Key
		soFar[k] = append(soFar[k], group.Record.Value...)
		value := f(soFar[k])
		if before, known := last[k]; !known || before != value {
			results = append(results, fixture.At(group.At, flow.Keyed[K, V]{Key: k, Value: value})...)
		}
		last[k] = value
	}
	return results
}

// FirstSightings gives each value once, at its first time.
func FirstSightings[T comparable](records []fixture.Timed[T]) []fixture.Timed[T] {
	seen := map[T]bool{}
	first, _ := Partition(ByTime(records), func(record T) bool {
		known := seen[record]
		seen[record] = true
		return !known
	})
	return first
}

// Join pairs the records with equal keys whose times are related, at the least time at or after both.
func Join[T any, K comparable](left, right []fixture.Timed[T], key func(T) K, related func(a, b flow.Time) bool) (pairs []fixture.Timed[flow.Joined[K, T, T]]) {
	for _, l := range left {
		for _, r := range right {
			if key(l.Record) != key(r.Record) || !related(l.At, r.At) {
				continue
			}
			at := coords(l.At)
			for i := range at {
				at[i] = max(at[i], r.At.Coord(i))
			}
			pair := flow.Joined[K, T, T]{Key: key(l.Record), Left: l.Record, Right: r.Record}
			pairs = append(pairs, fixture.At(flow.At(at...), pair)...)
		}
	}
	return pairs
}

// ByTime orders records lexicographically by time, and keeps the order within each.
func ByTime[T any](records []fixture.Timed[T]) []fixture.Timed[T] {
	return slices.SortedStableFunc(slices.Values(records), func(a, b fixture.Timed[T]) int {
		return slices.Compare(coords(a.At), coords(b.At))
	})
}

func coords(t flow.Time) []uint64 {
	list := make([]uint64, t.Len())
	for i := range list {
		list[i] = t.Coord(i)
	}
	return list
}

// Count gives the number of records.
func Count[T any](records []T) int64 { return int64(len(records)) }

// Sum adds values up.
func Sum[T cmp.Ordered](values []T) (sum T) {
	for _, value := range values {
		sum += value
	}
	return sum
}
