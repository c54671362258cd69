package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/argate/argate/internal/report"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// reportFiles lists the flags that write a report to a file.
var reportFiles = []struct {
	flag, usage string
	format      report.Format
}{
	{"output", "write the JSON report to `FILE`", report.JSON},
	{"markdown", "write a report for a pull request to `FILE`", report.Markdown},
	{"junit", "write JUnit XML to `FILE`", report.JUnit},
	{"html", "write a self-contained page to `FILE`", report.HTML},
	{"sarif", "write SARIF to `FILE`, for code scanning", report.SARIF},
}

const autoFormat = "auto"

func formatNames() (names []string) {
	for _, format := range report.Formats() {
		if format != report.Annotations { // --github prints these, on stderr.
			names = append(names, string(format))
		}
	}
	return names
}

// withReportFlags adds the flags that every gate has to its own.
func withReportFlags(flags ...cli.Flag) []cli.Flag {
	for _, file := range reportFiles {
		flags = append(flags, &cli.StringFlag{Name: file.flag, Usage: file.usage, TakesFile: true})
	}
	flags = append(flags, githubFlags()...)
	return append(flags, formatFlag(formatNames()))
}

func formatFlag(names []string) cli.Flag {
	return &cli.StringFlag{
		Name: "format", Value: autoFormat, DefaultText: "table on a terminal, else json",
		Usage: "print `FORMAT` on stdout: " + strings.Join(names, ", "),
	}
}

func checkFormat(c *cli.Context, names []string) error {
	if format := strings.ToLower(c.String("format")); format != autoFormat && !slices.Contains(names, format) {
		return fmt.Errorf("--format cannot be %s; use one of %s", problem.Quote(c.String("format")),
			strings.Join(names, ", "))
	}
	return nil
}

// checkReportFlags runs before the work, and refuses a report that would
// overwrite one of inputs or another report.
func checkReportFlags(c *cli.Context, inputs ...string) error {
	if err := checkFormat(c, formatNames()); err != nil {
		return err
	}
	uses := map[string]string{}
	for _, input := range inputs {
		uses[files.Identity(input)] = "an input"
	}
	for _, file := range reportFiles {
		path := c.String(file.flag)
		if strings.HasPrefix(path, "-") {
			return fmt.Errorf("--%s needs a file name, not %s; to print this report, use --format %s", file.flag,
				problem.Quote(path), file.format)
		}
		if path == "" || path == os.DevNull {
			continue
		}
		// A JSON report may replace its own baseline: pipelines roll it forward so.
		if file.format != report.JSON && isBaseline(c, path) {
			uses[files.Identity(path)] = "the baseline"
		}
		if use := uses[files.Identity(path)]; use != "" {
			return problem.At(path, 0, "--%s would overwrite %s; name another file", file.flag, use)
		}
		uses[files.Identity(path)] = "the report of --" + file.flag
	}
	return nil
}

func isBaseline(c *cli.Context, path string) bool {
	return path != "" && c.String("baseline") != "" && files.Identity(path) == files.Identity(c.String("baseline"))
}

// publish writes every report that was asked for, even if one of them fails.
func publish(c *cli.Context, r *report.Report, warnings []string) error {
	tell(c.App.ErrWriter, "warning", warnings...)
	var errs []error
	for _, file := range reportFiles {
		if path := c.String(file.flag); path != "" {
			errs = append(errs, writeReport(path, r, file.format))
		}
	}
	errs = append(errs, printReport(c, r))
	publishToGitHub(c, r)
	return errors.Join(errs...)
}

func writeReport(path string, r *report.Report, format report.Format) error {
	return files.Stream(path, func(w io.Writer) error { return r.Write(w, format, report.Options{}) })
}

func printReport(c *cli.Context, r *report.Report) error { return printInFormat(c, r.Write) }

// printInFormat prints on stdout in the format that --format asks for.
func printInFormat(c *cli.Context, write func(io.Writer, report.Format, report.Options) error) error {
	stdout, stderr := c.App.Writer, c.App.ErrWriter
	options, isTerminal := displayOf(stdout)
	format := report.Format(strings.ToLower(c.String("format")))
	if format == autoFormat || format == "" {
		if format = report.JSON; isTerminal {
			format = report.Table
		}
	}
	files.WidenPipe(stdout)
	if err := write(stdout, format, options); err != nil || format == report.Table || format == report.Summary {
		return err
	}
	// Stdout is for a program, so the person gets the verdict on stderr.
	options, _ = displayOf(stderr)
	return write(stderr, report.Summary, options)
}

func displayOf(w io.Writer) (options report.Options, isTerminal bool) {
	file, isFile := w.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) {
		return options, false
	}
	options.Width, _, _ = term.GetSize(int(file.Fd()))
	options.Color = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return options, true
}

// exitFor turns a verdict into the command's result.
func exitFor(verdict scoring.Verdict) error {
	if verdict.Ships() {
		return nil
	}
	return errBlocked
}
