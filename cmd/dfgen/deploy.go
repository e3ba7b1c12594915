package main

import (
	"context"
	_ "embed"
	"os"
	"regexp"
	"strconv"
	"strings"
	"text/template"
	"unicode/utf8"

	"github.com/urfave/cli/v3"

	"github.com/dfgen/dfgen/runtime/engine"
)

var (
	//go:embed deploy/kubernetes.yaml.tmpl
	kubernetesManifest string
	//go:embed deploy/spark.py
	sparkLauncher []byte
)

func deployCommand() *cli.Command {
	return &cli.Command{
		Name:  "deploy",
		Usage: "print what Kubernetes or Spark needs to run a program as several processes",
		Description: describe("The program must pass cluster.Join() to Run.",
			"dfgen deploy kubernetes -name hops -image example.com/hops:1 -processes 3",
			"dfgen deploy spark > launch.py"),
		Commands: []*cli.Command{kubernetesCommand(), sparkCommand()},
		Action: func(context.Context, *cli.Command) error {
			return misuse("deploy needs the name of an engine: kubernetes or spark")
		},
	}
}

func sparkCommand() *cli.Command {
	return &cli.Command{
		Name:  "spark",
		Usage: "print a launcher that runs a program in a barrier stage",
		Description: describe("The launcher takes the program and its arguments when it is submitted.",
			"dfgen deploy spark > launch.py",
			"spark-submit launch.py --processes 3 --tls /etc/hops ./hops 'edges/*'"),
		HideHelpCommand: true,
		OnUsageError:    onUsageError,
		Action: atMost(0, func(context.Context, *cli.Command) error {
			_, err := os.Stdout.Write(sparkLauncher)
			return err
		}),
	}
}

// job is what the manifest is filled in with.
type job struct {
	Name, Image, Secret, Settings string
	Processes, Port, Retries      int
	Arguments                     []string
}

func kubernetesCommand() *cli.Command {
	var j job
	flagsEnd := 1 // at the program's first argument
	return &cli.Command{
		Name:      "kubernetes",
		Usage:     "print an Indexed Job and its headless Service",
		ArgsUsage: "[-- ARGUMENTS]",
		Description: describe(`The arguments go to the image's entry point. The Secret must have tls.crt, tls.key and ca.crt:

  openssl req -x509 -newkey rsa:3072 -nodes -days 365 -subj /CN=hops -addext subjectAltName=DNS:hops -keyout tls.key -out tls.crt
  kubectl create secret generic hops-tls --from-file=tls.crt --from-file=tls.key --from-file=ca.crt=tls.crt`,
			"dfgen deploy kubernetes -name hops -image example.com/hops:1 -processes 3 -- -root 7 | kubectl apply -f -"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "name", Destination: &j.Name, Usage: "the `NAME` of the Job and the Service"},
			&cli.StringFlag{Name: "image", Destination: &j.Image, Usage: "the `IMAGE` that runs the program"},
			&cli.IntFlag{Name: "processes", Destination: &j.Processes, Value: 2, Usage: "the `NUMBER` of pods"},
			&cli.IntFlag{Name: "retries", Destination: &j.Retries, Value: 10, Usage: "the `NUMBER` of times that each may be replaced"},
			&cli.IntFlag{Name: "port", Destination: &j.Port, Value: 7700, Usage: "the `PORT` on which they reach each other"},
			&cli.StringFlag{Name: "tls-secret", Destination: &j.Secret, Usage: "the `SECRET` with the certificates (default: NAME-tls)"},
			&cli.StringFlag{Name: "env-secret", Destination: &j.Settings, Usage: "a `SECRET` whose keys become environment variables"},
		},
		StopOnNthArg:    &flagsEnd,
		HideHelpCommand: true,
		OnUsageError:    onUsageError,
		Action: func(_ context.Context, cmd *cli.Command) error {
			if j.Arguments = cmd.Args().Slice(); j.Secret == "" {
				j.Secret = j.Name + "-tls"
			}
			if err := j.check(); err != nil {
				return err
			}
			return template.Must(template.New("").Funcs(template.FuncMap{
				"quote":      strconv.Quote, // YAML has each of Go's escapes
				"unexpanded": strings.NewReplacer("$", "$$").Replace,
			}).Parse(kubernetesManifest)).Execute(os.Stdout, j)
		},
	}
}

var serviceName = regexp.MustCompile(`^[a-z]([-a-z0-9]*[a-z0-9])?$`)

func (j job) check() error {
	const longestHostname, lastPort = 63, 65535
	switch longest := longestHostname - len("-"+strconv.Itoa(j.Processes-1)); {
	case j.Name == "" || j.Image == "":
		return misuse("deploy kubernetes needs -name and -image")
	case j.Processes < 1 || j.Processes > engine.MaxWorkers:
		return misuse("-processes must be from 1 to %d", engine.MaxWorkers)
	case !serviceName.MatchString(j.Name) || len(j.Name) > longest:
		return misuse("-name is part of each pod's host name, so it has up to %d small letters, digits and inner hyphens, and starts with a letter", longest)
	case j.Port < 1 || j.Port > lastPort:
		return misuse("-port must be from 1 to %d", lastPort)
	case j.Retries < 0:
		return misuse("-retries cannot be negative")
	}
	for _, text := range append([]string{j.Image, j.Secret, j.Settings}, j.Arguments...) {
		if !utf8.ValidString(text) {
			return misuse("%q is not UTF-8, so YAML cannot hold it", text)
		}
	}
	return nil
}
