package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/urfave/cli/v3"

	"github.com/dfgen/dfgen/runtime/checkpoint"
	"github.com/dfgen/dfgen/runtime/checkpoint/inspect"
)

func checkpointsCommand() *cli.Command {
	return &cli.Command{
		Name:      "checkpoints",
		Usage:     "list and verify a directory's checkpoints, with sizes by operator",
		ArgsUsage: "DIR",
		Description: describe("Changes nothing, and works beside a run. Fails if there is no checkpoint, or if one is damaged.",
			"dfgen checkpoints state",
			"dfgen checkpoints -json state"),
		Flags:  []cli.Flag{jsonFlag()},
		Action: atMost(1, checkpoints),
	}
}

// savedState is a checkpoint as it is printed.
type savedState struct {
	ID        uint64           `json:"id"`
	Time      time.Time        `json:"time,omitzero"`
	Dataflow  string           `json:"dataflow,omitempty"`
	Committed bool             `json:"committed"`
	Damage    string           `json:"damage,omitempty"`
	Bytes     map[string]int64 `json:"bytes,omitempty"`
}

func checkpoints(ctx context.Context, cmd *cli.Command) error {
	dir := cmd.Args().First()
	if dir == "" {
		return misuse("checkpoints needs the directory that a run keeps them in")
	}
	if strings.Contains(dir, "://") { // not shown, since it may hold a secret
		return errors.New("this command reads a directory; for a bucket, pass blob.Checkpoints to inspect.List in a program that has its driver")
	}
	if info, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() { // to a store, a missing one is empty
		return fmt.Errorf("%s is not a directory; name the one that the run passes to flow.Checkpoints", dir)
	}
	found, err := inspect.List(ctx, checkpoint.Dir(dir))
	if err != nil {
		return err
	}
	if len(found) == 0 {
		return fmt.Errorf("there are no checkpoints in %s", dir)
	}
	states, damaged := make([]savedState, len(found)), 0
	for i, c := range found {
		if states[i] = (savedState{ID: c.ID, Time: c.Time, Dataflow: c.Dataflow, Committed: c.Committed, Bytes: c.Bytes}); c.Damage != nil {
			states[i].Damage, damaged = c.Damage.Error(), damaged+1
		}
	}
	if cmd.Bool("json") {
		err = printJSON(map[string][]savedState{"checkpoints": states})
	} else {
		err = printStates(states)
	}
	if err == nil && damaged > 0 {
		return fmt.Errorf("%d of %d checkpoints cannot be restored", damaged, len(states))
	}
	return err
}

// printStates lists the checkpoints, and then the operators of the newest that is whole.
func printStates(states []savedState) error {
	text := []byte("ID\tTIME\tDATAFLOW\tBYTES\tSTATE\n")
	var newest *savedState
	for _, s := range states {
		if s.Damage != "" {
			text = fmt.Appendf(text, "%d\t-\t-\t-\t%s\n", s.ID, cell(s.Damage))
			continue
		}
		state, total := "whole", int64(0)
		if newest = &s; s.Committed {
			state += ", committed"
		}
		for _, size := range s.Bytes {
			total += size
		}
		text = fmt.Appendf(text, "%d\t%s\t%s\t%d\t%s\n", s.ID, s.Time.Local().Format(time.RFC3339), cell(s.Dataflow), total, state)
	}
	if newest != nil {
		text = fmt.Appendf(text, "\nOPERATOR\tBYTES IN %d\n", newest.ID)
		largestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(newest.Bytes[b], newest.Bytes[a]), cmp.Compare(a, b)) }
		for _, operator := range slices.SortedFunc(maps.Keys(newest.Bytes), largestFirst) {
			text = fmt.Appendf(text, "%s\t%d\n", cell(operator), newest.Bytes[operator])
		}
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	if _, err := table.Write(text); err != nil {
		return err
	}
	return table.Flush()
}

// cell quotes text from a file if the table or the terminal would act on it.
func cell(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }) {
		return strconv.Quote(text)
	}
	return text
}
