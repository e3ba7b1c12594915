package main

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/urfave/cli/v3"
)

const (
	projectPath = "github.com/dfgen/dfgen"
	toolPath    = projectPath + "/cmd/dfgen"
)

func versionCommand() *cli.Command {
	return &cli.Command{
		Name:        "version",
		Usage:       "print the version of dfgen, and of the Go that built it",
		Description: describe(`Under "go tool", it is the version that go.mod requires.`, "dfgen version"),
		Action: atMost(0, func(context.Context, *cli.Command) error {
			_, err := fmt.Println("dfgen version", version())
			return err
		}),
	}
}

func version() string {
	return fmt.Sprintf("%s %s %s/%s", ownModule().Version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// ownModule gives the module that this program was built from. It has a Sum only if it was downloaded.
func ownModule() debug.Module {
	info, ok := debug.ReadBuildInfo()
	switch {
	case !ok:
		return debug.Module{Version: "(unknown)"}
	case info.Main.Replace != nil:
		return *info.Main.Replace
	}
	return info.Main
}
