package weakened

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

// A step is one command that checks something.
type step struct {
	// kind is what it checks, from checkers.
	kind, command string
	file          string
	line          int
	// task is its target, script or environment. It is empty in a CI file.
	task string
	// muted says what keeps it from failing the build, if anything does.
	muted string
}

// triggers is what mutes every step of a workflow that no change starts.
const triggers = "the workflow's triggers"

// lostSteps finds the steps that could fail before the change, and have no successor that can.
func lostSteps(ctx context.Context, d *change.Delivery) ([]change.Hit, error) {
	var before, after []step
	var lapses []lapse
	for _, f := range d.Files {
		old, now := stepsOf(f.OldPath, f.Old), stepsOf(f.Path, f.New)
		for i := range old {
			old[i].file = f.Name()
		}
		before, after = append(before, old...), append(after, now...)
		if len(old) > 0 && len(now) > 0 && isWorkflow(f.Path) && onPullRequests(f.Old) && !onPullRequests(f.New) &&
			!hasTrigger(f.New, "workflow_call") {
			lapses = append(lapses, lapse{f.Path, 1, triggers, "The workflow's checks no longer run on pull requests",
				"the pull_request trigger is gone, or ignores the code"})
		}
	}
	gone, added := change.Without(before, after, step.identity), change.Without(after, before, step.identity)
	gone = slices.DeleteFunc(gone, func(s step) bool { return s.muted != "" })
	if len(gone) == 0 {
		return oncePerCause(lapses), nil
	}
	kept := change.Without(after, added, step.identity)
	isUnchanged := func(name string) bool { return ciFile.MatchString(name) && !d.Replaces(name) }
	unchanged, err := d.BaseFiles(ctx, isUnchanged)
	for name, text := range unchanged {
		kept = append(kept, stepsOf(name, text)...)
	}
	added = mutedThroughCalls(added, before)
	for _, s := range gone {
		isReplaced := slices.ContainsFunc(added, s.isReplacedBy) || s.givesWayToNewTool(d)
		isLost := !isReplaced && !slices.ContainsFunc(kept, s.isRepeatedBy) && !s.goesWithItsTask(d)
		muted := slices.IndexFunc(added, func(now step) bool {
			isInPlace := s.isBeside(now) && (!isReplaced || now.command == s.command)
			return now.muted != "" && now.kind == s.kind && (isInPlace || isLost)
		})
		if check := "The check " + problem.Quote(s.command); muted >= 0 {
			now := added[muted]
			lapses = append(lapses, lapse{now.file, now.line, now.muted, check + " can no longer fail, because of " +
				problem.Quote(now.muted), now.command})
		} else if isLost {
			lapses = append(lapses, lapse{s.file, s.line, "", check + " no longer runs", s.command})
		}
	}
	return oncePerCause(lapses), err
}

// mutedThroughCalls mutes each step that runs a muted one in a script or task. It also mutes
// a new script or task that a muted step runs: an old one has other callers.
func mutedThroughCalls(steps, before []step) []step {
	muted := slices.Clone(steps)
	for i, s := range steps {
		for _, other := range steps {
			if other.muted != "" && (s.calls(other) || other.calls(s) && !slices.ContainsFunc(before, s.isBeside)) {
				muted[i].muted = cmp.Or(s.muted, other.muted)
			}
		}
	}
	return muted
}

func (s step) isBeside(other step) bool { return s.file == other.file && s.task == other.task }

func (s step) calls(other step) bool {
	return !s.isBeside(other) && slices.ContainsFunc(strings.Fields(s.command), func(word string) bool {
		return word == other.task || other.task == "" && path.Base(word) == path.Base(other.file)
	})
}

var oneTestFile = lazyregexp.New(`\s[\w./-]*(test_\w+\.py|\.(test|spec)\.\w+|_spec\.rb)\b`)

func (s step) isReplacedBy(now step) bool {
	isNarrower := now.kind == tests && oneTestFile.MatchString(now.command) && !oneTestFile.MatchString(s.command)
	return now.muted == "" && !isNarrower &&
		(now.kind == s.kind || now.kind == anything || s.kind == anything || s.kind == coverage && now.kind == tests)
}

// isRepeatedBy is true when one job of several alike is dropped, as for an old platform.
func (s step) isRepeatedBy(other step) bool {
	sameLayer := s.task == other.task && isPreCommit(s.file) == isPreCommit(other.file)
	return other.muted == "" && sameLayer && strings.Split(other.command, " -")[0] == strings.Split(s.command, " -")[0]
}

// goesWithItsTask is true when a whole task is deleted: whatever still calls it then fails.
func (s step) goesWithItsTask(d *change.Delivery) bool { return s.task != "" && s.taskAfter(d) == nil }

// givesWayToNewTool is true when the step's task runs, in its place, a program that the same file newly
// depends on. No list of checkers has them all.
func (s step) givesWayToNewTool(d *change.Delivery) bool {
	isNewTool := func(command string) bool {
		f := d.FileAt(s.file)
		tool, _, _ := strings.Cut(strings.TrimSpace(command), " ")
		return installs(f.Path, f.New, tool) && !installs(f.OldPath, f.Old, tool) && kindOf(command) == "" &&
			!notACheck.MatchString(command)
	}
	return (s.kind == "lint" || s.kind == "types") && slices.ContainsFunc(s.taskAfter(d), func(script taskScript) bool {
		return mutingTail(script.text) == "" &&
			slices.ContainsFunc(shellCommand.FindAllString(script.text, -1), isNewTool)
	})
}

var dependency = lazyregexp.New(`^(?:dev)?dependencies\.([\w-]+)=|\.deps=([\w-]+)`)

// A taskScript is shell text that a file runs.
type taskScript struct {
	text, task, muted string
	line              int
}

var (
	makeRule = lazyregexp.New(`^([\w./-]+)[\w ./-]*:([^=].*|$)`)
	taskKey  = lazyregexp.New(`^scripts\.(.+)|^(?:tool\.tox\.)?(.*env.*)\.commands$`)
)

func scriptsOf(name string, text []byte) (scripts []taskScript) {
	switch base := strings.ToLower(path.Base(name)); {
	case isFixture(name) || !ciFile.MatchString(name) && !taskFile.MatchString(name):
	case yamlFile.MatchString(name):
		muted := ""
		if isWorkflow(name) &&
			!hasTrigger(text, "pull_request", "pull_request_target", "push", "merge_group", "workflow_call") {
			muted = triggers
		}
		root := parseYAML(text)
		for i := 0; i+1 < len(root.Content); i += 2 {
			// GitLab runs a job whose name starts with a dot only where another extends it.
			key, job := root.Content[i].Value, root.Content[i+1]
			if !strings.HasPrefix(key, ".") || job.Anchor != "" || strings.Count(string(text), key) > 1 {
				scripts = append(scripts, yamlScripts(job, key, muted)...)
			}
		}
	case base == "package.json" || base == "composer.json" || base == "tox.ini":
		for _, s := range settingsOf(name, text) {
			if task := taskKey.FindStringSubmatch(s.key); task != nil {
				scripts = append(scripts, taskScript{text: s.value, task: task[1] + task[2], line: s.line})
			}
		}
	case base == "jenkinsfile" || strings.HasSuffix(base, ".sh"):
		return []taskScript{{text: string(text), line: 1}}
	default:
		return recipesOf(text)
	}
	return scripts
}

// recipesOf reads a Makefile or a justfile.
func recipesOf(text []byte) (scripts []taskScript) {
	task := ""
	for i, line := range strings.Split(continuation.ReplaceAllString(string(text), " "), "\n") {
		if rule := makeRule.FindStringSubmatch(line); rule != nil && rule[1] != ".PHONY" {
			task, line = rule[1],
				strings.Join(append([]string{""}, strings.Fields(strings.Split(rule[2], "#")[0])...), "\nmake ")
		} else if strings.TrimLeft(line, " \t") == line {
			continue
		}
		scripts = append(scripts, taskScript{text: line, task: task, line: i + 1})
	}
	return scripts
}

func yamlScripts(node *yaml.Node, key, muted string) (scripts []taskScript) {
	if node.Kind == yaml.ScalarNode && commandKey.MatchString(key) {
		line := node.Line
		if node.Style == yaml.LiteralStyle {
			line++
		}
		return []taskScript{{text: node.Value, muted: muted, line: line}}
	}
	isMapping := node.Kind == yaml.MappingNode
	for i := 0; isMapping && i+1 < len(node.Content); i += 2 {
		value := node.Content[i+1]
		if len(value.Content) == 1 {
			value = value.Content[0]
		}
		if value.Kind == yaml.MappingNode && len(value.Content) == 2 { // As in rules: [{when: never}].
			muted = cmp.Or(muted, mutingKey.FindString(value.Content[0].Value+": "+value.Content[1].Value))
		}
		muted = cmp.Or(muted, mutingKey.FindString(node.Content[i].Value+": "+value.Value))
	}
	for i, child := range node.Content {
		if !isMapping {
			scripts = append(scripts, yamlScripts(child, key, muted)...)
		} else if i%2 == 1 {
			scripts = append(scripts, yamlScripts(child, node.Content[i-1].Value, muted)...)
		}
	}
	return scripts
}

var (
	continuation = lazyregexp.New(`\\\n\s*`)
	shellComment = lazyregexp.New(`(^|\s)(#|//\s).*`)
	expression   = lazyregexp.New(`\$\{\{.*?\}\}`)
	shellCommand = lazyregexp.New(`(?:"[^"]*"|'[^']*'|[<>]&|&>|[^;&|])+`)
	actionRef    = lazyregexp.New(`^([\w.-]+/[\w./-]+)@\S+$`)
)

// stepsOf returns the checks that a CI file or a file of tasks runs.
func stepsOf(name string, text []byte) (steps []step) {
	for _, script := range scriptsOf(name, text) {
		muted := script.muted
		joined := expression.ReplaceAllString(continuation.ReplaceAllString(script.text, " "), "$$VALUE")
		for i, line := range strings.Split(joined, "\n") {
			line = strings.TrimLeft(shellComment.ReplaceAllString(line, ""), " \t@")
			for _, at := range shellCommand.FindAllStringIndex(line, -1) {
				command := actionRef.ReplaceAllString(strings.Join(strings.Fields(line[at[0]:at[1]]), " "), "$1")
				switch {
				case command == "set -e":
					muted = script.muted
				case command == "set +e" && !usesStatus.MatchString(joined),
					command == "exit 0" && at[0] == 0 && !isBranching.MatchString(joined):
					muted = command
				}
				kind := kindOf(strings.TrimLeft(command, "-@ "))
				if kind == "" {
					continue
				}
				s := step{kind: kind, command: strings.TrimLeft(command, "-@ "), file: name, line: script.line + i,
					task: script.task}
				s.muted = cmp.Or(muted, mutingFlag.FindString(command), mutingTail(line[at[0]:]))
				if pipe := passesOn.FindString(line[at[1]:]); line[0] == '-' {
					s.muted = "a leading -"
				} else if pipe != "" && !setsPipefail(name, text) {
					s.muted = cmp.Or(s.muted, pipe+" with no pipefail")
				}
				steps = append(steps, s)
			}
		}
	}
	return steps
}

var (
	usesStatus  = lazyregexp.New(`\$\?|PIPESTATUS`)
	isBranching = lazyregexp.New(`\b(if|case)\b`)
	swallows    = lazyregexp.New(`\|\|\s*[({]?\s*((/bin/)?true\b|:|echo\b|printf\b|exit 0).*|;\s*(exit 0|true)\b|` +
		`\|\s*true\b`)
	passesOn    = lazyregexp.New(`^\|&?\s*(tee|cat|tail|head)\b`)
	pipesFail   = lazyregexp.New(`pipefail|PIPESTATUS|(?m)shell: *["']?(bash["']? *$|pwsh|powershell)`)
	failsAnyway = lazyregexp.New(`\bexit\s+[1-9$]|[;&]\s*false\b`)
)

// mutingTail returns what swallows a command's failure, in the rest of its line.
func mutingTail(rest string) string {
	if failsAnyway.MatchString(rest) {
		return ""
	}
	return swallows.FindString(rest)
}

func kindOf(command string) string {
	if notACheck.MatchString(command) {
		return ""
	}
	for _, c := range checkers {
		if found := c.command.FindStringSubmatch(command); found != nil && c.kind == gate {
			return found[1]
		} else if found != nil {
			return c.kind
		}
	}
	return ""
}

func isWorkflow(name string) bool  { return strings.Contains(name, "/workflows/") }
func isPreCommit(name string) bool { return strings.Contains(name, "pre-commit-config") }

func hasTrigger(workflow []byte, names ...string) bool {
	root := parseYAML(workflow)
	for i := 0; i+1 < len(root.Content); i += 2 {
		on := root.Content[i+1]
		isNamed := func(n *yaml.Node) bool { return slices.Contains(names, n.Value) }
		if root.Content[i].Value == "on" && (isNamed(on) || slices.ContainsFunc(on.Content, isNamed)) {
			return true
		}
	}
	return false
}

// allCode matches a pattern of every file, of all those of a language, or of a usual folder of sources.
var allCode = lazyregexp.New(`^(\*\*|(\*\*/?|(src|lib|app|tests?)/(\*\*/?)?)\*?(\.(py|go|[jt]sx?|java|kt|rs|rb|cs))?)$`)

func onPullRequests(workflow []byte) bool {
	ignoresAll := func(s setting) bool {
		return strings.HasPrefix(s.key, "on.pull-request.") && strings.HasSuffix(s.key, "-ignore") &&
			allCode.MatchString(s.value)
	}
	return hasTrigger(workflow, "pull_request", "pull_request_target", "merge_group") &&
		!slices.ContainsFunc(yamlSettings(workflow), ignoresAll)
}

func (s step) identity() step { s.line = 0; return s }

// taskAfter returns the scripts that the step's task has after the change.
func (s step) taskAfter(d *change.Delivery) (scripts []taskScript) {
	if f := d.FileAt(s.file); f != nil && s.task != "" {
		for _, script := range scriptsOf(f.Path, f.New) {
			if script.task == s.task {
				scripts = append(scripts, script)
			}
		}
	}
	return scripts
}

// installs reports whether a package.json or a tox.ini lists a package.
func installs(file string, text []byte, name string) bool {
	return slices.ContainsFunc(settingsOf(file, text), func(s setting) bool {
		found := dependency.FindStringSubmatch(s.key + "=" + s.value)
		return found != nil && found[1]+found[2] == name
	})
}

// setsPipefail is taken to be true of CI services other than GitHub's.
func setsPipefail(name string, text []byte) bool {
	return yamlFile.MatchString(name) && !isWorkflow(name) || pipesFail.Match(text)
}
