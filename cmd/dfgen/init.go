package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"
	gomodule "golang.org/x/mod/module"
	"golang.org/x/tools/txtar"

	"github.com/dfgen/dfgen/dsl"
)

//go:embed starter.txtar
var starter []byte

func initCommand() *cli.Command {
	return &cli.Command{
		Name:      "init",
		Usage:     "start a working dataflow with a test",
		ArgsUsage: "[DIR]",
		Description: describe(`Writes a word count in DIR, by default the working directory, and adds dfgen to the module as a tool.
Outside any module it makes one. It overwrites no file, and undoes its work if it fails.`,
			"dfgen init",
			"dfgen init -module example.com/words words"),
		Flags: []cli.Flag{&cli.StringFlag{Name: "module", Usage: "the `PATH` of a new module (default: example.com/ and the directory's name)"}},
		Action: atMost(1, func(ctx context.Context, cmd *cli.Command) error {
			dir, err := filepath.Abs(cmd.Args().First())
			if err != nil {
				return err
			}
			s := &scaffold{dir: dir, modulePath: cmd.String("module")}
			if err := s.build(ctx); err != nil {
				return errors.Join(err, s.undo())
			}
			return s.welcome()
		}),
	}
}

// scaffold is a starter program that is being written.
type scaffold struct {
	dir, modulePath string
	isProgram       bool
	written         []string
	undoes          []func() error
}

func (s *scaffold) build(ctx context.Context) error {
	root := moduleRoot(s.dir)
	if root != "" && s.modulePath != "" {
		return misuse("-module is for a new module, and %s is in the one of %s", relative(s.dir), relative(filepath.Join(root, "go.mod")))
	}
	if err := s.makeDir(s.dir); err != nil {
		return err
	}
	if err := s.writeStarter(); err != nil {
		return err
	}
	if root == "" {
		root = s.dir
	}
	if err := errors.Join(s.remember(filepath.Join(root, "go.mod")), s.remember(filepath.Join(root, "go.sum"))); err != nil {
		return err
	}
	for _, arguments := range append(s.moduleSteps(ctx, root), []string{"mod", "tidy"}) {
		if _, err := goCommand(ctx, root, arguments...); err != nil {
			return err
		}
	}
	source := filepath.Join(s.dir, s.written[0])
	if err := s.remember(outputOf(source)); err != nil {
		return err
	}
	folders, err := findFolders(ctx, []string{s.dir})
	if err != nil {
		return err
	}
	if err := generate(ctx, folders); err != nil {
		return err
	}
	s.written = append(s.written, outputOf(s.written[0]))
	_, err = goCommand(ctx, root, "mod", "tidy") // now the module's own code imports dfgen
	return err
}

func (s *scaffold) makeDir(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := s.makeDir(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	s.undoes = append(s.undoes, func() error { return os.Remove(dir) })
	return nil
}

// writeStarter adds to the package that is there, or else writes a program.
func (s *scaffold) writeStarter() error {
	name := s.packageName()
	unwanted := "main.go"
	if s.isProgram = name == ""; s.isProgram {
		name, unwanted = "main", "wordcount.go"
	}
	for _, f := range txtar.Parse(starter).Files {
		if f.Name == unwanted {
			continue
		}
		path := filepath.Join(s.dir, f.Name)
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s is there already; name another directory", relative(path))
		}
		text := strings.Replace(string(f.Data), "package main", "package "+name, 1)
		if err := errors.Join(s.remember(path), os.WriteFile(path, []byte(text), 0o666)); err != nil {
			return err
		}
		s.written = append(s.written, f.Name)
	}
	return nil
}

// packageName gives "" for a directory with no package yet.
func (s *scaffold) packageName() string {
	// Mistakes in these files show up when they are compiled.
	if found, _ := build.ImportDir(s.dir, 0); found.Name != "" {
		return found.Name
	}
	sources, _ := fs.Glob(os.DirFS(s.dir), "[^._]*"+sourceSuffix)
	for _, source := range sources {
		text, _ := os.ReadFile(filepath.Join(s.dir, source))
		if file, _ := dsl.Parse(source, text); file.Package.Value != "" {
			return file.Package.Value
		}
	}
	return ""
}

// moduleSteps gives the go commands that make dfgen a tool of the module: the
// dfgen that it has already, or else the one that is running.
func (s *scaffold) moduleSteps(ctx context.Context, root string) (steps [][]string) {
	if !isModuleRoot(root) {
		steps = append(steps, []string{"mod", "init", s.newModulePath()})
	} else if _, err := goCommand(ctx, root, "list", "-m", projectPath); err == nil {
		return [][]string{{"mod", "edit", "-tool", toolPath}}
	}
	return append(steps, addThisDfgen())
}

// addThisDfgen gives the go command that makes the running dfgen a tool of a module. "go mod tidy" must follow it.
func addThisDfgen() []string {
	edit, version := []string{"mod", "edit"}, "latest"
	_, thisFile, _, _ := runtime.Caller(0)
	if own, clone := ownModule(), filepath.Join(thisFile, "../../.."); own.Sum != "" {
		version = own.Version
	} else if filepath.IsAbs(clone) && isModuleRoot(clone) {
		edit, version = append(edit, "-replace", projectPath+"="+clone), "v0.0.0"
	}
	return append(edit, "-require", projectPath+"@"+version, "-tool", toolPath)
}

var notInModulePath = regexp.MustCompile(`[^A-Za-z0-9_]+`)

func (s *scaffold) newModulePath() string {
	if s.modulePath != "" {
		return s.modulePath
	}
	// Without a host, a name such as "log" would clash with the standard library.
	path := "example.com/" + strings.Trim(notInModulePath.ReplaceAllString(filepath.Base(s.dir), "-"), "-")
	if gomodule.CheckPath(path) != nil {
		return "example.com/dataflow"
	}
	return path
}

// remember lets undo put a file back as it is now.
func (s *scaffold) remember(path string) error {
	old, err := os.ReadFile(path)
	switch {
	case err == nil:
		s.undoes = append(s.undoes, func() error { return os.WriteFile(path, old, 0o666) })
	case errors.Is(err, fs.ErrNotExist):
		s.undoes = append(s.undoes, func() error { return os.RemoveAll(path) })
	default:
		return err
	}
	return nil
}

func (s *scaffold) undo() (err error) {
	for _, step := range slices.Backward(s.undoes) {
		err = errors.Join(err, step())
	}
	return err
}

func (s *scaffold) welcome() error {
	where, next := "", ""
	if dir := relative(s.dir); dir != "." {
		where = " in " + dir
	}
	if s.isProgram {
		next = "\tgo run . '*.go'   count the words of some files\n"
	}
	_, err := fmt.Printf("Wrote %s.\nNext%s:\n%s\tgo test           run the test\n\tgo generate       after each change to %s\n",
		strings.Join(s.written, ", "), where, next, s.written[0])
	return err
}
