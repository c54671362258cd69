package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/forge/starter"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/spec"
)

func initCommand() *cli.Command {
	return &cli.Command{
		Name:      "init",
		Usage:     "write a first spec for your suite or a sample system, or a CI workflow",
		ArgsUsage: "[DIR]",
		Description: `It writes the spec argate.yaml. Beside a promptfoo config or a pytest suite of evals, the spec
runs that suite. Anywhere else, it comes with a stand-in for your system, and sample results. With
--ci, it also writes a workflow, and keeps a spec that is already there. It never overwrites a file.
With --review, it only adds the repository's test, build and lint commands to the spec.

Examples:
  argate init
  argate init --review
  argate init --ci github
  argate init --ci gitlab services/support
  argate init --schema > argate.schema.json`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "ci",
				Usage: "also write a workflow that gates pull requests on `PLATFORM`: github or gitlab"},
			&cli.BoolFlag{Name: "review", Usage: "write the commands that argate review is to run",
				DisableDefaultText: true},
			&cli.BoolFlag{Name: "schema", Usage: "only print the JSON Schema of the spec, for editors",
				DisableDefaultText: true},
		},
		Action: runInit,
	}
}

func runInit(c *cli.Context) error {
	if c.Args().Len() > 1 {
		return fmt.Errorf("unexpected argument %s; %s", problem.Quote(c.Args().Get(1)), seeHelp(c))
	}
	if c.Bool("schema") && c.IsSet("ci") {
		return errors.New("--schema writes no file, so it cannot go with --ci; give one of them")
	}
	if c.Bool("review") && (c.Bool("schema") || c.IsSet("ci")) {
		return errors.New("--review cannot go with --ci or --schema; run init once for each")
	}
	if c.Bool("schema") {
		_, err := c.App.Writer.Write(spec.JSONSchema())
		return err
	}
	dir := filepath.Clean(c.Args().First())
	var changes starter.Changes
	var err error
	switch {
	case c.Bool("review"):
		err = changes.AddReview(dir)
	case c.IsSet("ci"):
		err = changes.AddWorkflow(c.Context, dir, c.String("ci"), c.App.Version)
	default:
		err = changes.AddSpec(dir)
	}
	tell(c.App.Writer, "wrote", changes.Written...)
	tell(c.App.Writer, "added to", changes.Extended...)
	tell(c.App.Writer, "kept", changes.Kept...)
	tell(c.App.Writer, "note", changes.Notes...)
	tell(c.App.Writer, "next", changes.Next...)
	if err != nil || c.IsSet("ci") || c.Bool("review") {
		return err
	}
	if dir != "." {
		tell(c.App.Writer, "next", "cd "+dir)
	}
	tell(c.App.Writer, "next", "argate test")
	if changes.HasSample {
		tell(c.App.Writer, "or", "argate evaluate --results "+starter.ResultsName)
	}
	return nil
}
