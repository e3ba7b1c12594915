package main

import (
	"bufio"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
)

func reading(path string, read func(*os.File) uint64) uint64 {
	f := must(os.Open(path))
	defer func() { check(f.Close()) }()
	return read(f)
}

func sumLines[R io.Reader](from R) (sum uint64) {
	lines := bufio.NewScanner(from)
	for lines.Scan() {
		sum += lineTerm(lines.Text())
	}
	check(lines.Err())
	return sum
}

func plainLines(d *data) uint64 { return reading(d.path("lines.txt"), sumLines) }

func plainGzip(d *data) uint64 {
	return reading(d.path("lines.gz"), func(f *os.File) uint64 { return sumLines(must(gzip.NewReader(f))) })
}

func plainMany(d *data) (sum uint64) {
	for _, path := range must(filepath.Glob(d.path("part-*"))) {
		sum += reading(path, sumLines)
	}
	return sum
}

func plainParagraphs(d *data) (sum uint64) {
	for paragraph := range strings.SplitSeq(string(must(os.ReadFile(d.path("paragraphs.txt")))), "\n\n") {
		if paragraph != "" {
			sum += lineTerm(paragraph)
		}
	}
	return sum
}

func plainCSV(d *data) uint64 {
	return reading(d.path("sales.csv"), func(f *os.File) (sum uint64) {
		rows := csv.NewReader(f)
		rows.ReuseRecord = true
		must(rows.Read())
		for {
			cells, err := rows.Read()
			if errors.Is(err, io.EOF) {
				return sum
			}
			check(err)
			sum += sale{cells[0], must(strconv.ParseFloat(cells[1], 64)), must(strconv.ParseInt(cells[2], 10, 64))}.term()
		}
	})
}

func plainJSONL(d *data) uint64 {
	return reading(d.path("sales.jsonl"), func(f *os.File) (sum uint64) {
		var s sale
		for lines := json.NewDecoder(f); lines.More(); sum += s.term() {
			check(lines.Decode(&s))
		}
		return sum
	})
}

func plainParquet(d *data) uint64 {
	return reading(d.path("sales.parquet"), func(f *os.File) (sum uint64) {
		rows, batch := parquet.NewGenericReader[sale](f), make([]sale, 1024)
		defer func() { check(rows.Close()) }()
		for {
			n, err := rows.Read(batch)
			for _, s := range batch[:n] {
				sum += s.term()
			}
			if errors.Is(err, io.EOF) {
				return sum
			}
			check(err)
		}
	})
}
