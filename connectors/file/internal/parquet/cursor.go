package parquet

import (
	"io"
	"unsafe"

	"github.com/parquet-go/parquet-go/encoding/rle"
)

// cursor is a filler's place in its chunk.
type cursor[S scalar] struct {
	*binding
	decode decoder[S]
	store  store[S]
	place  func(record unsafe.Pointer) unsafe.Pointer
	pages  pages

	page       *page
	slot, next int // how many of the page's slots and values are used
	dictionary []S
	indexes    []int32 // the page's values, if it has a dictionary
	values     []S     // the page's values, or else those last looked up
}

func (c *cursor[S]) open(from io.Reader, at chunk) error {
	c.page, c.slot, c.dictionary = &page{}, 0, c.dictionary[:0]
	return c.pages.open(from, c.column, at)
}

// turnPage reads pages until the cursor is at a value or a null.
func (c *cursor[S]) turnPage() (err error) {
	for c.slot == c.page.slots && err == nil {
		if c.page, err = c.pages.next(); err != nil {
			return err
		}
		switch c.slot, c.next = 0, 0; {
		case c.page.values == 0:
		case c.page.overstated():
			err = damaged("a page claims too many values")
		case c.page.isDictionary:
			c.dictionary, err = c.decodeValues(c.dictionary)
		case c.page.usesDictionary():
			err = c.decodeIndexes()
		default:
			c.values, err = c.decodeValues(c.values)
		}
	}
	return err
}

func (c *cursor[S]) decodeValues(into []S) ([]S, error) {
	encoding, err := encodingFor(c.page.encoding)
	if err != nil {
		return nil, err
	}
	into, err = c.decode(into, encoding, c.page.data, c.page.values)
	return exactly(c.page.values, into, err)
}

func (c *cursor[S]) decodeIndexes() error {
	indexes, err := new(rle.DictionaryEncoding).DecodeInt32(c.indexes, c.page.data)
	if c.indexes, err = exactly(c.page.values, indexes, err); err != nil {
		return err
	}
	var greatest uint32
	for _, index := range c.indexes {
		greatest = max(greatest, uint32(index))
	}
	if int64(greatest) >= int64(len(c.dictionary)) {
		return damaged("a value is not in its dictionary")
	}
	return nil
}

// exactly drops the padding after a page's values.
func exactly[E any](count int, decoded []E, err error) ([]E, error) {
	if err != nil {
		return nil, damaged("a page: %w", err)
	}
	if count < 0 || len(decoded) < count {
		return nil, damaged("a page has %d values, and claims %d", len(decoded), count)
	}
	return decoded[:count], nil
}

// take gives the page's next values.
func (c *cursor[S]) take(count int) []S {
	from := c.next
	if c.next += count; !c.page.usesDictionary() {
		return c.values[from:c.next]
	}
	c.values = resized(c.values, count)
	values, dictionary := c.values, c.dictionary
	for i, index := range c.indexes[from:c.next] {
		values[i] = dictionary[index]
	}
	return values
}
