package text

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// errRotating says to look again, because files were renamed while they were being looked at.
var errRotating = errors.New("the log is being rotated")

var (
	rotationStamp = regexp.MustCompile(`^[-._]([0-9][-._:T0-9]*)$`)
	packedSuffix  = regexp.MustCompile(`\.(gz|zst)$`)
)

// stampOf gives the number or date by which a name is that of a rotated log, as
// in app.log.2.gz, app.log-20240131 and app-2024-01-31.log.
func stampOf(name, live string) (stamp string, rotated bool) {
	name, extension := packedSuffix.ReplaceAllString(name, ""), filepath.Ext(live)
	rest, rotated := strings.CutPrefix(name, live)
	if !rotated && strings.HasSuffix(name, extension) {
		rest, rotated = strings.CutPrefix(strings.TrimSuffix(name, extension), strings.TrimSuffix(live, extension))
		// app-2.log is more likely the log of another app.
		rotated = rotated && (strings.HasPrefix(rest, ".") || len(rest) > len("20060102"))
	}
	if found := rotationStamp.FindStringSubmatch(rest); rotated && found != nil {
		return found[1], true
	}
	return "", false
}

// IsRotated reports whether a path is named as a rotated file of a log.
func IsRotated(path, log string) bool {
	_, rotated := stampOf(path, log)
	return rotated
}

type rotatedFile struct {
	fs.FileInfo
	path, stamp string
}

// rotatedFiles lists a log's older files, newest first.
func rotatedFiles(log string) ([]rotatedFile, error) {
	// They are beside a link's target, unless the link is itself what is rotated.
	if target, err := filepath.EvalSymlinks(log); err == nil && !IsRotated(filepath.Base(target), filepath.Base(log)) {
		log = target
	}
	entries, err := os.ReadDir(filepath.Dir(log))
	if err != nil {
		return nil, err
	}
	var files []rotatedFile
	for _, entry := range entries {
		if stamp, rotated := stampOf(entry.Name(), filepath.Base(log)); rotated && entry.Type().IsRegular() {
			info, err := entry.Info()
			if err != nil {
				return nil, err
			}
			files = append(files, rotatedFile{info, filepath.Join(filepath.Dir(log), entry.Name()), stamp})
		}
	}
	slices.SortStableFunc(files, func(a, b rotatedFile) int {
		return cmp.Or(cmp.Compare(a.number(), b.number()), cmp.Compare(b.stamp, a.stamp))
	})
	// While a file is being compressed it is there twice, and the plain one is whole.
	return slices.CompactFunc(files, func(a, b rotatedFile) bool { return a.stamp == b.stamp }), nil
}

// number counts up with age. It is -1 for a date.
func (f rotatedFile) number() int {
	if number, err := strconv.Atoi(f.stamp); err == nil && len(f.stamp) < len("060102") {
		return number
	}
	return -1
}

// lineage is where a file stands among a log's.
type lineage struct {
	same *logFile // the rotated file that it has become, if that is there
	next *logFile // the file after it, if that has any text yet
}

func (l lineage) close() { l.same.close(); l.next.close() }

// trace looks for a file by how it starts. If it is gone, the next is the oldest that was written after it.
func trace(log string, head digest, modified time.Time) (found lineage, err error) {
	defer func() {
		if errors.Is(err, fs.ErrNotExist) {
			err = errRotating
		}
		if err != nil {
			found.close()
			found = lineage{}
		}
	}()
	files, err := rotatedFiles(log)
	if err != nil {
		return found, err
	}
	if found.next, err = openLogFile(log); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return found, err
	}
	if found.next != nil && len(found.next.head) == 0 {
		found.next.close()
		found.next = nil
	}
	if err := found.search(files, head, modified); err != nil {
		return found, err
	}
	again, err := rotatedFiles(log)
	if err == nil && !slices.EqualFunc(files, again, func(a, b rotatedFile) bool { return a.stamp == b.stamp && os.SameFile(a.FileInfo, b.FileInfo) }) {
		err = errRotating
	}
	return found, err
}

func (l *lineage) search(files []rotatedFile, head digest, modified time.Time) error {
	var newer []*logFile
	defer func() {
		for _, file := range newer {
			file.close()
		}
	}()
	for _, rotated := range files {
		file, err := openLogFile(rotated.path)
		if err != nil {
			return err
		}
		if file.startsAs(head) {
			l.same = file
			break
		}
		newer = append(newer, file)
	}
	for i, file := range slices.Backward(newer) {
		stale := l.same == nil && !file.info.ModTime().After(modified) || file.info.ModTime().Before(modified)
		// A copy of the live file is there for a moment before that is truncated.
		copying := i == 0 && l.next != nil && bytes.HasPrefix(l.next.head, file.head)
		if len(file.head) > 0 && !stale && !copying {
			l.next, newer[i] = file, l.next
			break
		}
	}
	return nil
}
