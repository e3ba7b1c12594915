package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"syscall"
)

var processorModel = regexp.MustCompile(`(?m)^model name\s*: (.*)$`)

func describeMachine() (string, error) {
	processors, err := os.ReadFile("/proc/cpuinfo")
	if err != nil {
		return "", err
	}
	var system syscall.Sysinfo_t
	if err := syscall.Sysinfo(&system); err != nil {
		return "", err
	}
	description := fmt.Sprintf("%s/%s, %d CPUs, %.0f GiB", runtime.GOOS, runtime.GOARCH,
		runtime.NumCPU(), float64(system.Totalram)*float64(system.Unit)/(1<<30))
	if model := processorModel.FindSubmatch(processors); model != nil { // ARM kernels give none.
		description += ", " + string(model[1])
	}
	return description, nil
}

// peakMiB gives the peak resident size of an ended process. Linux carries the
// peak across exec, so it is never below the harness's own few MiB.
func peakMiB(state *os.ProcessState) float64 {
	return float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}
