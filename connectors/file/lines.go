package file

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/dfgen/dfgen/connectors/file/internal/text"
	"github.com/dfgen/dfgen/connectors/internal/storage"
	"github.com/dfgen/dfgen/runtime/flow"
)

// MaxLineBytes is the length of the longest line that is read, without its line
// feed, and of the longest CSV row.
const MaxLineBytes = text.MaxLineBytes

// Lines is an input that gives each line of the files that match glob, without
// its line ending. The pattern is that of [path/filepath.Match], unless a file
// has exactly that name. "-" is standard input. Pipes and devices are read until
// they end, and gzip and zstd are decompressed.
//
// A byte order mark is dropped, and a file that it marks as UTF-16 becomes
// UTF-8. Without [Encoding], all other bytes are passed on as they are.
//
// Files, and each 4 MiB of a large one, are read in parallel, so lines keep
// their order only within such a part. Without [Follow], a file is read as far as it
// reached when the run began. It is an error if nothing matches, if a match cannot
// be read, shrinks or is replaced, or if a line is longer than [MaxLineBytes].
//
// Neighbouring lines share 64 KiB of memory. To keep a few out of very many,
// copy them with [strings.Clone].
func Lines(glob string, options ...ReadOption) LineInput { return LineInput{glob, options} }

// LineInput is the input that [Lines] gives.
type LineInput struct {
	glob    string
	options []ReadOption
}

// Splits divides the files among bodies. Each line belongs to the split that
// has its first byte.
func (in LineInput) Splits(ctx context.Context) ([]*LineSplit, error) {
	config, err := configure(in.options)
	if err != nil {
		return nil, err
	}
	files, err := openText(ctx, in.glob, config, func(file *text.File) (*text.File, error) { return file, nil })
	if err != nil {
		return nil, err
	}
	var splits []*LineSplit
	for _, file := range files {
		for part := range file.Parts() {
			splits = append(splits, &LineSplit{*file.Part(part)})
		}
	}
	return splits, nil
}

// openText opens the files that match a pattern, and has a format look at each.
func openText[F any](ctx context.Context, glob string, config readConfig, look func(*text.File) (F, error)) ([]F, error) {
	then := func(file *text.File, err error) (none F, _ error) {
		if err != nil {
			return none, err
		}
		return look(file)
	}
	if glob == text.Stdin && config.Bucket == nil {
		file, err := then(text.Open(glob, config.text))
		return []F{file}, errors.Join(err, ctx.Err())
	}
	var followed []string
	return openEach(ctx, config.Choice, glob, func(path string) (F, error) {
		if config.text.Follow {
			if err := checkRotations(followed, path); err != nil {
				return then(nil, err)
			}
			followed = append(followed, path)
		}
		return then(text.Open(path, config.text))
	}, func(file storage.File) (F, error) { return then(text.InBucket(file, config.text)) })
}

func checkRotations(followed []string, path string) error {
	for _, log := range followed {
		if text.IsRotated(log, path) {
			log, path = path, log
		} else if !text.IsRotated(path, log) {
			continue
		}
		return fmt.Errorf("%s is a rotated file of %s, so following both would read lines twice; narrow the pattern", path, log)
	}
	return nil
}

// LineSplit is the body that reads one part of a file. It opens the file when
// it is first asked for a line.
type LineSplit struct{ lines text.Reader }

// Next gives the split's next line.
func (s *LineSplit) Next(c *flow.Control) string {
	for {
		if line, found := s.lines.Line(); found {
			return strings.TrimSuffix(line, "\r")
		}
		switch wait, err := s.lines.Fill(); {
		case errors.Is(err, io.EOF):
			c.Stop()
		case err != nil:
			c.Fail(err)
		case wait > 0:
			pause(c, wait, s.lines.Remote())
		default:
			continue
		}
		return ""
	}
}

// pause has a split asked again later. A slow download is not silence, for an input's idle:.
func pause(c *flow.Control, wait time.Duration, downloading bool) {
	if downloading {
		time.AfterFunc(wait, c.Wait())
	} else {
		c.Idle(wait)
	}
}

// Prefetch starts to download a split of a file in a bucket.
func (s *LineSplit) Prefetch(all bool) { s.lines.Prefetch(all) }

// Name identifies the split in a checkpoint, by its file and where it starts.
func (s *LineSplit) Name() string { return s.lines.Name() }

// Size gives the number of bytes in the split, or zero if that is not known.
func (s *LineSplit) Size() int64 { return s.lines.Size() }

// Consumed gives how many of those have been read.
func (s *LineSplit) Consumed() int64 { return s.lines.Consumed() }

// MarshalBinary gives the cursor: the position after the last line. A pipe has none.
func (s *LineSplit) MarshalBinary() ([]byte, error) { return s.lines.Save() }

// UnmarshalBinary moves a new split to a cursor, unless the file has changed under it.
func (s *LineSplit) UnmarshalBinary(cursor []byte) error {
	_, err := s.lines.Restore(cursor)
	return err
}

// Close closes the file, if it is open.
func (s *LineSplit) Close() error { return s.lines.Close() }
