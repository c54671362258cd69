package rules

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"github.com/argate/argate/internal/review/source"
)

// An interpreter parses many texts in one process, and runs none of them. Its script reads them from
// stdin with a NUL between, and prints its version and then a line for each: empty, or "LINE MESSAGE".
type interpreter struct {
	command []string
	// oldest is the first version whose gaps dialects lists.
	oldest   string
	dialects []dialect
}

// A dialect is syntax that an interpreter may refuse in a sound file. One of its patterns is set, and is
// matched against the file without its comments and strings, the whole file, or the interpreter's message.
type dialect struct {
	// since is the version that accepts it, or empty if none does.
	since              string
	code, raw, message string
}

var python = interpreter{
	command: []string{"python3", "-I", "-S", "-W", "ignore", "-c", `
import ast, gc, sys
gc.disable()
print("v%d.%d" % sys.version_info[:2])
for text in sys.stdin.buffer.read().split(b"\0"):
    try:
        ast.parse(text.decode(errors="replace"))
        print()
    except SyntaxError as e:
        print(e.lineno or 0, ascii(e.msg)[1:-1].replace("\\'", "'"))
    except (RecursionError, MemoryError):
        print()
`},
	oldest: "v3.9",
	dialects: []dialect{
		{since: "v3.10", code: `^\s*match\b.*:\s*\n\s*case\b`},
		{since: "v3.11", code: `\bexcept\s*\*|\w\[[^\]\n]*[\[, ]\*\w|\w\[\*|\*\w+: \*`},
		{since: "v3.12", code: `^\s*type \w+\s*[=\[]|\b(def|class) \w+\[`},
		{since: "v3.12", raw: `\b(?i:r?f|fr)("([^"\n]*[^{"\n])?\{[^{}"\n]*["\\\n]|` +
			`'([^'\n]*[^{'\n])?\{[^{}'\n]*['\\\n])`},
		{since: "v3.12", message: `^f-string`},
		{since: "v3.13", code: `\b(type|def|class) \w+\[[^\]]*=`},
		{since: "v3.14", code: `\b(?i:r?t|tr)["']|^\s*except\*? [\w.]+,`},
		{since: "v3.15", code: `^\s*lazy (import|from)\b`},
		{since: "v3.15", message: `unpacking cannot be used in`},
		{raw: `\A#!.*python2`},
		{code: `^[%!]+[a-z]`}, // A notebook's magics.
	},
}

var node = interpreter{
	command: []string{"node", "--experimental-vm-modules", "--no-warnings", "-e", `
const vm = require("vm");
const refusal = (parse) => { try { parse(); } catch (e) { if (e.name === "SyntaxError") return e; } };
console.log(process.version);
for (const text of require("fs").readFileSync(0, "utf8").split("\0")) {
  const asScript = refusal(() => vm.compileFunction(text, [], { filename: "text" }));
  const asModule = asScript && refusal(() => new vm.SourceTextModule(text));
  if (!asModule) { console.log(); continue; }
  // Only --check gives the line of a module's error.
  const isModule = /import|export|await/.test(asScript.message);
  const trace = !isModule ? asScript.stack : require("child_process").spawnSync(
    process.execPath, ["--check", "--input-type=module"], { input: text, encoding: "utf8" }).stderr;
  console.log(/:(\d+)\n/.exec(trace)?.[1] ?? 0, (isModule ? asModule : asScript).message.replace(/\s/g, " "));
}
`},
	oldest: "v18",
	dialects: []dialect{
		{since: "v22", code: `\b(import|export)\b[^;]*\bwith\s*\{`},
		{since: "v24", code: `\busing \w+\s*(=|of\b)`},
		{since: "v24", message: `^Invalid regular expression.*(flags|Invalid group|Duplicate capture)`},
		// JSX, Flow, decorators and proposals are for a compiler to remove.
		{message: `^Unexpected token '<'`},
		{raw: `@(no)?flow\b`},
		{code: `(^|\s)@\w|\baccessor \w|\bimport (type|typeof|defer|source) |\bassert\s*\{|\|>|^\s*export \w+ from\b`},
	},
}

var ruby = interpreter{
	command: []string{"ruby", "--disable=gems,rubyopt", "-W0", "-e", `
puts "v#{RUBY_VERSION}"
(STDIN.binmode.read + "\0").each_line("\0", chomp: true) do |text|
  RubyVM::InstructionSequence.compile(text.force_encoding("UTF-8").scrub, "text")
  puts
rescue SyntaxError => e
  line, message = e.message.scrub.match(/text:(\d+): (.*)/)&.captures
  puts "#{line || 0} #{message}"
end
`},
	oldest: "v3.1",
	dialects: []dialect{
		{since: "v3.2", code: `[(,\[{]\s*\*\*?\s*[,)\]}]`},
		{since: "v4.0", code: `^\s*(&&|\|\||and\b|or\b)`},
	},
}

func (in interpreter) parse(ctx context.Context, texts [][]byte) ([]*syntaxFault, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	name := in.command[0]
	cmd := exec.CommandContext(ctx, name, in.command[1:]...)
	if cmd.Err != nil {
		return nil, fmt.Errorf("%s is not installed", name)
	}
	var input [][]byte
	for _, text := range texts {
		input = append(input, bytes.ReplaceAll(text, []byte{0}, []byte(" ")))
	}
	// Outside the repository, no version manager or preloaded module brings in the change's code.
	cmd.Dir, cmd.WaitDelay = os.TempDir(), time.Second
	cmd.Env, cmd.Stdin = append(cmd.Environ(), "NODE_OPTIONS="), bytes.NewReader(bytes.Join(input, []byte{0}))
	output, err := cmd.Output()
	lines := slices.Collect(strings.Lines(string(output)))
	if err != nil || len(lines) != len(texts)+1 {
		return nil, fmt.Errorf("%s gave no answer; check that it runs", name)
	}
	version := strings.TrimSpace(lines[0])
	if semver.Compare(version, in.oldest) < 0 {
		return nil, fmt.Errorf("%s is older than %s", name, in.oldest)
	}
	faults := make([]*syntaxFault, len(texts))
	for i, line := range lines[1:] {
		number, message, _ := strings.Cut(strings.TrimSpace(line), " ")
		if at, err := strconv.Atoi(number); err == nil {
			faults[i] = &syntaxFault{line: at, message: message, version: version}
		}
	}
	return faults, nil
}

func (in interpreter) isDialect(f *source.File, fault *syntaxFault) bool {
	has := func(pattern, text string) bool {
		return pattern != "" && regexp.MustCompile("(?m)"+pattern).MatchString(text)
	}
	whole, code := joined(f, raw), joined(f, onlyCode)
	return slices.ContainsFunc(in.dialects, func(d dialect) bool {
		isUnknown := d.since == "" || semver.Compare(fault.version, d.since) < 0
		return isUnknown && (has(d.code, code) || has(d.raw, whole) || has(d.message, fault.message))
	})
}
