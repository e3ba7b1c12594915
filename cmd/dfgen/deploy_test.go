package main

import (
	"strings"
	"testing"
)

// The tests of package cluster give these to Kubernetes and Spark themselves.
func TestDeployPrints(t *testing.T) {
	p := newDirectory(t, "")
	manifest := p.dfgen("deploy", "kubernetes", "-name", "no", "-image", "a: b", "-processes", "3", "-env-secret", "keys",
		"--", "-root", "$(HOME)", "x\n- y", "", "--", "-h")
	p.wantIn("the manifest", manifest, `name: "no"`, `image: "a: b"`, `secretName: "no-tls"`, `name: "keys"`,
		`"no-0.no:7700,no-1.no:7700,no-2.no:7700"`,
		strings.Join([]string{"args:", `"-root"`, `"$$(HOME)"`, `"x\n- y"`, `""`, `"--"`, `"-h"`}, "\n            - "))
	p.wantIn("the launcher", p.dfgen("deploy", "spark"), "barrier()")
}

func TestDeployRefuses(t *testing.T) {
	p := newDirectory(t, "")
	p.wantIn("the complaint", p.refuses(statusUsage, "deploy", "mesos"), "kubernetes or spark")
	p.wantIn("the complaint", p.refuses(statusUsage, "deploy", "kubernetes"), "needs -name and -image")
	for _, c := range [][]string{
		{"-name", "Hops", "small letters"},
		{"-name", "a\nb", "small letters"},
		{"-name", strings.Repeat("a", 62), "up to 61"},
		{"-processes", "0", "from 1 to"},
		{"-port", "65536", "from 1 to"},
		{"-retries", "-1", "negative"},
		{"-retries", "many", "many"},
		{"--", "\xff", "not UTF-8"},
	} {
		p.wantIn("the complaint", p.refuses(statusUsage, "deploy", "kubernetes", "-name", "a", "-image", "b", c[0], c[1]), c[2])
	}
}
