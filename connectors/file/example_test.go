package file_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/dfgen/dfgen/connectors/file"
	"github.com/dfgen/dfgen/connectors/file/internal/parquettest"
	"github.com/dfgen/dfgen/connectors/file/internal/readtest"
)

func ExampleLines() {
	lines := file.Lines("testdata/examples/menu.txt", file.Encoding("windows-1252"))

	// input(lines) | sink(show)
	if err := readtest.Read(lines, func(line string) { fmt.Println(line) }).Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// café
	// crème brûlée
}

func ExampleCSV() {
	// The file has semicolons, decimal commas, and a column "Item ID" for the field ItemID.
	show := func(s readtest.Sale) { fmt.Println(s.ItemID, s.Name, s.Price, s.Day.Format(time.DateOnly)) }

	// input(file.CSV[Sale](glob)) | sink(show)
	if err := readtest.Strict("testdata/examples/*.csv", show).Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 1 tea 2.5 2026-03-25
	// 2 cake 4 2026-03-26
}

func ExampleWriteCSV() {
	// input(file.JSONL[Sale](from)) | sink(file.WriteCSV[Sale](to))
	if err := readtest.Convert("testdata/examples/sales.jsonl", "-").Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// ItemID,Name,Price,Day
	// 1,"tea, green",2.5,2026-03-25T00:00:00Z
}

func ExampleParquet() {
	dir, err := os.MkdirTemp("", "events")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "events.parquet")
	events := make(chan parquettest.Event, 1)
	events <- parquettest.Event{At: time.Date(2026, 3, 25, 18, 5, 0, 0, time.UTC), User: "ada"}
	close(events)

	// input(events) | sink(file.WriteParquet[Event](path))
	if err := parquettest.Copy(events, path).Run(context.Background()); err != nil {
		fmt.Println(err)
	}
	// input(file.Parquet[Event](path)) | sink(show)
	show := func(e parquettest.Event) { fmt.Println(e.User, e.At) }
	if err := parquettest.Read(path, show).Run(context.Background()); err != nil {
		fmt.Println(err)
	}
	// Output: ada 2026-03-25 18:05:00 +0000 UTC
}
