package main

import (
	"bufio"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"
)

// sale is the record of the files that have columns.
type sale struct {
	Customer string
	Price    float64
	At       int64
}

func (d *data) sale(r row) sale { return sale{d.names[r.ID], float64(r.Value) / 4, r.At} }

func (s sale) term() uint64 { return lineTerm(s.Customer) + uint64(s.Price*4)*uint64(s.At) }

func lineTerm(line string) uint64 { return uint64(len(line))<<8 | uint64(line[len(line)-1]) }

func (d *data) path(name string) string { return filepath.Join(d.folder, name) }

// preparing has a job that writes make the file for one that reads.
func preparing(write func(*data) uint64) func(*data) { return func(d *data) { write(d) } }

// create syncs the file, as dfgen's sinks do. It gives a job's part of the checksum, which is none.
func (d *data) create(name string, fill func(*bufio.Writer)) uint64 {
	f := must(os.Create(d.path(name)))
	buffered := bufio.NewWriterSize(f, 1<<16)
	fill(buffered)
	check(buffered.Flush())
	check(f.Sync())
	check(f.Close())
	return 0
}

func (d *data) putLines(to *bufio.Writer, rows []row) {
	for _, r := range rows {
		must(to.WriteString(d.names[r.ID]))
		check(to.WriteByte('\n'))
	}
}

func plainWriteLines(d *data) uint64 {
	return d.create("lines.txt", func(to *bufio.Writer) { d.putLines(to, d.records) })
}

func writeGzip(d *data) {
	d.create("lines.gz", func(to *bufio.Writer) {
		zipped := must(gzip.NewWriterLevel(to, gzip.BestSpeed))
		buffered := bufio.NewWriter(zipped)
		d.putLines(buffered, d.records)
		check(buffered.Flush())
		check(zipped.Close())
	})
}

func writeMany(d *data) {
	for rows := range slices.Chunk(d.records, 1000) {
		f := must(os.Create(d.path("part-" + strconv.FormatInt(rows[0].At, 10))))
		buffered := bufio.NewWriter(f)
		d.putLines(buffered, rows)
		check(buffered.Flush())
		check(f.Close())
	}
}

func writeParagraphs(d *data) {
	d.create("paragraphs.txt", func(to *bufio.Writer) {
		for rows := range slices.Chunk(d.records, 5) {
			d.putLines(to, rows)
			check(to.WriteByte('\n'))
		}
	})
}

func plainWriteCSV(d *data) uint64 {
	return d.create("sales.csv", func(to *bufio.Writer) {
		rows := csv.NewWriter(to)
		check(rows.Write([]string{"Customer", "Price", "At"}))
		for _, r := range d.records {
			s := d.sale(r)
			check(rows.Write([]string{s.Customer, strconv.FormatFloat(s.Price, 'f', -1, 64), strconv.FormatInt(s.At, 10)}))
		}
		rows.Flush()
		check(rows.Error())
	})
}

func plainWriteJSONL(d *data) uint64 {
	return d.create("sales.jsonl", func(to *bufio.Writer) {
		lines := json.NewEncoder(to)
		for _, r := range d.records {
			check(lines.Encode(d.sale(r)))
		}
	})
}

func plainWriteParquet(d *data) uint64 {
	return d.create("sales.parquet", func(to *bufio.Writer) {
		rows := parquet.NewGenericWriter[sale](to, parquet.Compression(&parquet.Snappy))
		var batch []sale
		for part := range slices.Chunk(d.records, 1024) {
			batch = batch[:0]
			for _, r := range part {
				batch = append(batch, d.sale(r))
			}
			must(rows.Write(batch))
		}
		check(rows.Close())
	})
}
