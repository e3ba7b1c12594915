package engine

import (
	"path/filepath"
	"reflect"
	"runtime"
	"strconv"
	"strings"
)

// Frame is one call on a stack.
type Frame struct {
	Function string
	File     string // without its folder
	Line     int
}

// InSource reports whether the call is in a .df file.
func (f Frame) InSource() bool { return isSource(f.File) }

// allStacks gives each goroutine's trace, as Go prints it. Nothing else can see another's stack.
func allStacks() []string {
	const least, most = 1 << 16, 1 << 24
	for size := least; ; size *= 4 {
		buffer := make([]byte, size)
		if length := runtime.Stack(buffer, true); length < size || size == most {
			return strings.Split(string(buffer[:length]), "\n\n")
		}
	}
}

var runtimePath = strings.TrimSuffix(reflect.TypeFor[Run]().PkgPath(), "engine")

// userFrames gives the calls that a holder has made into user code. A trace shows
// receivers' addresses, which tells its goroutine from the others.
func userFrames(stacks []string, receiver string) []Frame {
	for _, stack := range stacks {
		// A step that waits for another goroutine is a coroutine at rest.
		header, calls, _ := strings.Cut(stack, "\n")
		if strings.Contains(calls, "("+receiver) && !strings.Contains(header, "[coroutine") {
			return untilRuntime(strings.Split(calls, "\n"))
		}
	}
	return nil
}

// untilRuntime reads the innermost calls, up to a .df line or to the caller in dfgen's runtime.
func untilRuntime(lines []string) (frames []Frame) {
	for i := 0; i+1 < len(lines); i++ {
		place, isCall := strings.CutPrefix(lines[i+1], "\t")
		arguments := strings.LastIndexByte(lines[i], '(')
		if !isCall || arguments < 0 {
			continue
		}
		function := lines[i][:arguments]
		if strings.HasPrefix(function, runtimePath+"engine.") || strings.HasPrefix(function, runtimePath+"ops.") {
			break
		}
		if strings.HasPrefix(function, "internal/") {
			continue // the standard library's insides
		}
		place, _, _ = strings.Cut(place, " +0x")
		colon := max(strings.LastIndexByte(place, ':'), 0)
		line, _ := strconv.Atoi(strings.TrimPrefix(place[colon:], ":"))
		frame := Frame{function[strings.LastIndexByte(function, '/')+1:], filepath.Base(place[:colon]), line}
		if frames = append(frames, frame); frame.InSource() {
			break
		}
	}
	return frames
}
