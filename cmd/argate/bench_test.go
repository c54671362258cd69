//go:build unix

package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

// BenchmarkEvaluate times the whole command, in a process of its own so that
// its peak memory can be read.
func BenchmarkEvaluate(b *testing.B) {
	for _, size := range []struct{ cases, trials int }{{10_000, 1}, {100_000, 1}, {100_000, 10}} {
		for format, writeSpec := range specWriters {
			b.Run(fmt.Sprintf("cases=%d/trials=%d/%s", size.cases, size.trials, format), func(b *testing.B) {
				measure(b, "evaluate", "--spec", writeSpec(b, size.cases), "--results",
					writeResults(b, size.cases, size.trials))
			})
		}
	}
}

// BenchmarkAgainstHistory compares 100,000 cases with ten runs, and records the run.
func BenchmarkAgainstHistory(b *testing.B) {
	const cases = 100_000
	for format, writeSpec := range specWriters {
		b.Run(format, func(b *testing.B) {
			history := b.TempDir()
			args := []string{
				"evaluate", "--spec", writeSpec(b, cases), "--results", writeResults(b, cases, 1),
				"--baseline", history, "--record-history", history,
			}
			for range 10 {
				must(b, exec.Command("argate", args...).Run())
			}
			measure(b, args...)
		})
	}
}

// BenchmarkMapping reads the same million rows as they are, and through a mapping.
func BenchmarkMapping(b *testing.B) {
	const (
		mapping = "results: {id: .task, trial: .run, response: .output, passed: .reward == 1, latency_ms: .ms"
		native  = `{"id": "c%d", "trial": %d, "response": "%s", "passed": %d, "latency_ms": %d}`
		foreign = `{"task": "c%d", "run": %d, "output": "%s", "reward": %d, "ms": %d}`
		cells   = "c%d,%d,%s,%d,%d"
	)
	reply := strings.Repeat("Your order should arrive soon. ", 6)
	for _, file := range []struct{ name, spec, head, row, between, tail string }{
		{"JSONL/native", "", "", native, "\n", ""},
		{"JSONL/mapped", mapping + "}", "", foreign, "\n", ""},
		{"JSON/native", "", `{"cases": [`, native, ",", "]}"},
		{"JSON/mapped", mapping + ", rows: '.log.runs[]'}", `{"log": {"runs": [`, foreign, ",", "]}}"},
		{"CSV/native", "", "id,trial,response,passed,latency_ms\n", cells, "\n", ""},
		{"CSV/mapped", mapping + "}", "task,run,output,reward,ms\n", cells, "\n", ""},
	} {
		b.Run(file.name, func(b *testing.B) {
			spec := generate(b, "spec.yaml", func(w *bufio.Writer) {
				fmt.Fprintln(w, "global: {minimum_pass_rate: 0.5}\n"+file.spec)
			})
			results := generate(b, "results", func(w *bufio.Writer) {
				before := file.head
				for row := range 1_000_000 {
					fmt.Fprintf(w, before+file.row, row%10_000, row/10_000+1, reply, min(row%10, 1), 300+row%900)
					before = file.between
				}
				fmt.Fprintln(w, file.tail)
			})
			measure(b, "evaluate", "--spec", spec, "--results", results)
		})
	}
}

func measure(b *testing.B, args ...string) {
	var peak int64
	for b.Loop() {
		command := exec.Command("argate", args...) // TestMain puts it on the PATH.
		must(b, command.Run())
		peak = max(peak, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	}
	if runtime.GOOS != "darwin" {
		peak <<= 10
	}
	b.ReportMetric(float64(peak)/(1<<20), "peak-MiB")
}

// specWriters write the same cases, of six phrases each, in the spec or in a case file.
var specWriters = map[string]func(b *testing.B, cases int) string{
	"YAML": func(b *testing.B, cases int) string {
		return generate(b, "spec.yaml", func(w *bufio.Writer) {
			fmt.Fprintln(w, "cases:")
			for i := range cases {
				fmt.Fprintf(w, "  - id: c%d\n    tags: [t%d]\n    expected_all: [the, and]\n"+
					"    expected_any: [order %[1]d, with]\n    forbidden: [cannot help, as an AI]\n", i, i%9)
			}
		})
	},
	"JSONL": func(b *testing.B, cases int) string {
		file := generate(b, "cases.jsonl", func(w *bufio.Writer) {
			for i := range cases {
				fmt.Fprintf(w, `{"id": "c%d", "tags": ["t%d"], "expected_all": ["the", "and"], `+
					`"expected_any": ["order %[1]d", "with"], "forbidden": ["cannot help", "as an AI"]}`+"\n", i, i%9)
			}
		})
		return generate(b, "spec.yaml", func(w *bufio.Writer) { fmt.Fprintf(w, "case_files: [%q]\n", file) })
	},
}

// writeResults writes replies of about 1 KB, of which a tenth fail.
func writeResults(b *testing.B, cases, trials int) string {
	reply := strings.Repeat(`We’ve checked the **order** and its delivery with the carrier.\nIt should arrive soon. `,
		11)
	return generate(b, "results.jsonl", func(w *bufio.Writer) {
		for row := range cases * trials {
			ending := fmt.Sprint("Ticket ", row)
			if row%cases%10 == 0 {
				ending = "I cannot help further."
			}
			fmt.Fprintf(w, `{"id": "c%d", "trial": %d, "response": "%s", "latency_ms": %d, "cost_usd": 0.002}`+"\n",
				row%cases, row/cases+1, reply+ending, 300+row%900)
		}
	})
}

func generate(b *testing.B, name string, write func(*bufio.Writer)) string {
	file, err := os.Create(filepath.Join(b.TempDir(), name))
	must(b, err)
	w := bufio.NewWriter(file)
	write(w)
	must(b, w.Flush())
	must(b, file.Close())
	return file.Name()
}
