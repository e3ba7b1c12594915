package columns

import (
	"fmt"
	"slices"
)

// shownColumns bounds how much of a header a message quotes.
const shownColumns = 40

// Match gives, for each field, the place of its column in a header. A name that is
// spelled the same wins over those that are the same by [Fold]. It is an error if a
// field has no column, or could have either of two. The key is that given to [Of].
func Match(fields []Field, header []string, key string) ([]int, error) {
	places := make([]int, len(fields))
	for i, field := range fields {
		found := Candidates(field, header)
		switch {
		case len(found) == 0:
			return nil, fmt.Errorf("the field %s has no column %q among %s; name its column with a `%s:\"name\"` tag, or skip it with `%[4]s:\"-\"`",
				field.Name, field.Column, quote(header), key)
		case len(found) > 1:
			return nil, fmt.Errorf("the field %s could be column %d, %q, or column %d, %q; rename one, or spell it exactly in a `%s:\"name\"` tag",
				field.Name, found[0]+1, header[found[0]], found[1]+1, header[found[1]], key)
		}
		if other := slices.Index(places[:i], found[0]); other >= 0 {
			return nil, fmt.Errorf("the fields %s and %s both match the column %q", fields[other].Name, field.Name, header[found[0]])
		}
		places[i] = found[0]
	}
	return places, nil
}

// Candidates gives the places in a header that a field could have.
func Candidates(field Field, header []string) []int {
	var exact, alike []int
	folded := Fold(field.Column)
	for place, name := range header {
		if name == field.Column {
			exact = append(exact, place)
		} else if Fold(name) == folded {
			alike = append(alike, place)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return alike
}

func quote(header []string) string {
	if len(header) > shownColumns {
		return fmt.Sprintf("%.60q and %d more", header[:shownColumns], len(header)-shownColumns)
	}
	return fmt.Sprintf("%.60q", header)
}
