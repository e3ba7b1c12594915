package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

func TestEveryCommandHasHelpAndAManualEntry(t *testing.T) {
	p := newDirectory(t, "")
	manual, help := p.project().read("docs/command.md"), p.dfgen("-help")
	p.wantIn("help", help, "dfgen [packages]", "Examples:", "exit status", "completion")
	for _, cmd := range command().Commands {
		p.wantIn("help", help, cmd.Usage)
		p.wantIn("help", p.dfgen("help", cmd.Name), "Examples:", "  dfgen "+cmd.Name)
		p.wantIn("the manual", manual, "`dfgen "+cmd.Name)
		for _, flag := range cmd.Flags {
			p.wantIn("the manual", manual, "-"+flag.Names()[0])
		}
	}
}

func TestVersion(t *testing.T) {
	p := newDirectory(t, "")
	p.wantIn("version", p.dfgen("version"), "dfgen version ", " go1.", runtime.GOOS+"/"+runtime.GOARCH)
	p.wantEqual("-version", p.dfgen("-version"), p.dfgen("version"))
}

func TestCompletionInBash(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not installed")
	}
	p := newDirectory(t, sumProgram)
	p.must(os.Symlink(dfgenBinary, p.path("dfgen")))
	p.env = []string{"PATH=" + p.dir + string(filepath.ListSeparator) + os.Getenv("PATH")}
	const script = `source <(dfgen completion bash)
COMP_LINE=$1 COMP_WORDS=($1) COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
__dfgen_bash_autocomplete
echo "${COMPREPLY[*]}"`
	for typed, want := range map[string]string{"dfgen ex": "explain\n", "dfgen check --j": "--json\n", "dfgen run ./": "\n"} {
		got, _ := p.exits(0, "bash", "-c", script, "bash", typed)
		p.wantEqual(typed, got, want)
	}
	p.wantOutputs()
}
