package main

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strconv"
	"time"

	"github.com/dfgen/dfgen/bench/internal/workload"
)

// reading gives a loop its file, through a buffer.
func reading(loop func(io.Reader) (uint64, error)) workload.Func {
	return func(args workload.Args) (uint64, error) {
		file, err := os.Open(args.File)
		if err != nil {
			return 0, err
		}
		checksum, err := loop(bufio.NewReaderSize(file, 1<<16))
		return checksum, errors.Join(err, file.Close())
	}
}

func readCSV(file io.Reader) (checksum uint64, _ error) {
	rows := csv.NewReader(file)
	rows.ReuseRecord = true
	if _, err := rows.Read(); err != nil {
		return 0, err
	}
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return checksum, nil
		} else if err != nil {
			return 0, err
		}
		o := workload.Order{Customer: row[2], Item: row[3]}
		var errs [5]error
		o.ID, errs[0] = strconv.ParseInt(row[0], 10, 64)
		o.Placed, errs[1] = time.Parse(time.RFC3339, row[1])
		o.Quantity, errs[2] = strconv.Atoi(row[4])
		o.Price, errs[3] = strconv.ParseFloat(row[5], 64)
		o.Paid, errs[4] = strconv.ParseBool(row[6])
		if err := errors.Join(errs[:]...); err != nil {
			return 0, err
		}
		checksum += workload.OrderTerm(o)
	}
}

func readJSONL(file io.Reader) (checksum uint64, _ error) {
	var o workload.Order
	for lines := json.NewDecoder(file); lines.More(); checksum += workload.OrderTerm(o) {
		o = workload.Order{}
		if err := lines.Decode(&o); err != nil {
			return 0, err
		}
	}
	return checksum, nil
}
