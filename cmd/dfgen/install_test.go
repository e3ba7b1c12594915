//go:build integration

package main

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	gomodule "golang.org/x/mod/module"
	modzip "golang.org/x/mod/zip"
)

// These tests install dfgen as a user would, with no replace directive. Other
// modules come from the user's module cache, so no proxy is asked about this one.

const release = "v0.0.1"

func fileURL(path string) string { return "file:///" + strings.TrimPrefix(filepath.ToSlash(path), "/") }

// isolate gives the go command a module cache of its own, so that the made-up release stays out of the user's.
func (p place) isolate(proxies ...string) place {
	cache := filepath.Join(strings.TrimSpace(p.goCommand("env", "GOMODCACHE")), "cache", "download")
	p.env = []string{
		"GOMODCACHE=" + p.path("modules"), "GOBIN=" + p.path("bin"), "GOPROXY=" + strings.Join(append(proxies, fileURL(cache)), ","),
		// With -trimpath, compiled packages are reused although the cache is elsewhere.
		"GOFLAGS=-modcacherw -trimpath", "GOSUMDB=off", "GOWORK=off", "GOPRIVATE=", "GONOPROXY=",
	}
	return p
}

// One after the other, so that the second reuses what the first compiled.
func TestInstall(t *testing.T) {
	// This fills the cache with all that tidying a user's module can need. Its verdict does not matter here.
	_ = place{T: t}.project().command("go", "mod", "tidy", "-diff").Run()
	t.Run("module zip", func(t *testing.T) { place{T: t, dir: t.TempDir()}.installFromZip() })
	t.Run("git URL", func(t *testing.T) { place{T: t, dir: t.TempDir()}.installFromGit() })
}

func (p place) installFromZip() {
	var archive bytes.Buffer
	p.must(modzip.CreateFromDir(&archive, gomodule.Version{Path: projectPath, Version: release}, projectDir))
	served := p.in("proxy/" + projectPath + "/@v")
	served.write("list", release+"\n")
	served.write(release+".info", `{"Version": "`+release+`"}`)
	served.write(release+".mod", p.project().read("go.mod"))
	served.write(release+".zip", archive.String())
	p.isolate(fileURL(p.path("proxy"))).wantInstallable()
}

func (p place) installFromGit() {
	released, err := modzip.CheckDir(projectDir)
	p.must(err)
	clone := p.in("clone")
	for _, path := range released.Valid {
		name, err := filepath.Rel(projectDir, path)
		p.must(err)
		clone.write(name, p.project().read(name))
	}
	p.write("gitconfig", "[user]\nname = Test\nemail = test@example.com\n"+
		"[url \""+fileURL(clone.dir)+"\"]\ninsteadOf = https://"+projectPath+"\n")
	p = p.isolate()
	p.env = append(p.env, "GONOPROXY="+projectPath, "GIT_CONFIG_GLOBAL="+p.path("gitconfig"), "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file")
	for _, arguments := range []string{"init -q", "add .", "commit -qm release", "tag " + release} {
		p.in("clone").exits(0, "git", strings.Fields(arguments)...)
	}
	p.wantInstallable()
}

// wantInstallable counts words with a dfgen from "go get -tool", and with one from "go install".
func (p place) wantInstallable() {
	p.write("play.txt", "to be or not To be\n")
	const counts = "2 be\n2 to\n1 not\n1 or\n"

	own := p.in("own")
	own.extract(string(starter))
	p.must(os.Remove(own.path("wordcount.go")))
	own.goCommand("mod", "init", userPath)
	own.goCommand("get", "-tool", toolPath+"@latest")
	own.goCommand("generate")
	p.wantEqual("the counts", own.goCommand("run", ".", "../play.txt"), counts)

	p.goCommand("install", toolPath+"@"+release)
	programs, err := fs.Glob(os.DirFS(p.dir), "bin/dfgen*")
	if err != nil || len(programs) != 1 {
		p.Fatalf("installed %v: %v", programs, err)
	}
	printed, _ := p.exits(0, p.path(programs[0]), "version")
	p.wantIn("version", printed, "dfgen version "+release+" ")
	p.exits(0, p.path(programs[0]), "init", "started")
	p.wantEqual("the counts", p.in("started").goCommand("run", ".", "../play.txt"), counts)

	if modules := own.read("go.mod") + p.read("started/go.mod"); strings.Count(modules, projectPath+" "+release) != 2 || strings.Contains(modules, "replace") {
		p.Errorf("the modules do not simply require the release:\n%s", modules)
	}
}
