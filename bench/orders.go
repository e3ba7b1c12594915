package main

import (
	"bufio"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strconv"
	"time"

	"github.com/dfgen/dfgen/bench/internal/workload"
)

// writeTemporary makes a workload's file.
func writeTemporary(fill func(io.Writer) error) (path string, err error) {
	file, err := os.CreateTemp("", "dfgen-bench-*.txt")
	if err != nil {
		return "", err
	}
	buffered := bufio.NewWriter(file)
	// Sync, so that write-back does not compete with the first runs.
	if err := errors.Join(fill(buffered), buffered.Flush(), file.Sync(), file.Close()); err != nil {
		removeText(file.Name())
		return "", err
	}
	return file.Name(), nil
}

func writeCSV(context.Context) (path string, err error) {
	return writeTemporary(func(to io.Writer) error {
		rows := csv.NewWriter(to)
		err := rows.Write([]string{"id", "placed", "customer", "item", "quantity", "price", "paid"})
		for i := uint64(0); i < workload.Orders && err == nil; i++ {
			o := workload.NewOrder(i)
			err = rows.Write([]string{
				strconv.FormatInt(o.ID, 10), o.Placed.Format(time.RFC3339), o.Customer, o.Item,
				strconv.Itoa(o.Quantity), strconv.FormatFloat(o.Price, 'f', 2, 64), strconv.FormatBool(o.Paid),
			})
		}
		rows.Flush()
		return errors.Join(err, rows.Error())
	})
}

func writeJSONL(context.Context) (path string, err error) {
	return writeTemporary(func(to io.Writer) (err error) {
		lines := json.NewEncoder(to)
		for i := uint64(0); i < workload.Orders && err == nil; i++ {
			err = lines.Encode(workload.NewOrder(i))
		}
		return err
	})
}
