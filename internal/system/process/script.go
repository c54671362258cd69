package process

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argate/argate/internal/text/lazyregexp"
)

const maxScriptBytes = 64 << 20

var (
	// shellWord is a word with its quotes, or an operator. It serves sh and cmd alike.
	shellWord = lazyregexp.New(`(?:"[^"]*"|'[^']*'|\\ |[^\s"';&|<>()])+|>+|[;&|]+`)
	unquoter  = strings.NewReplacer(`"`, "", `'`, "", `\ `, " ")
	// scriptSuffixes tell a program from a file that a command may write to, such as its log.
	scriptSuffixes = strings.Fields(".sh .bash .zsh .py .js .mjs .cjs .ts .mts .cts .rb .pl .php .lua .r .go .java " +
		".jar .jq .awk .ps1 .bat .cmd .exe .md .prompt .tmpl .j2 .yaml .yml .toml")
)

// ScriptDigest returns a digest of the scripts, programs and prompts that a command line
// names, or "" if it names none. It does not follow what they import. Files that are named
// by an absolute path count only if they are scripts, as an interpreter differs between machines.
// The files at paths count in any case.
func ScriptDigest(line, dir string, paths ...string) string {
	var digests []byte
	for _, path := range append(Scripts(line, dir), paths...) {
		if content, err := os.ReadFile(path); err == nil {
			// Git may check a script out with either line ending.
			digests = fmt.Appendf(digests, "%x",
				sha256.Sum256([]byte(strings.ReplaceAll(string(content), "\r\n", "\n"))))
		}
	}
	if digests == nil {
		return ""
	}
	sum := sha256.Sum256(digests)
	return hex.EncodeToString(sum[:])
}

// Scripts returns the paths of the scripts, programs and prompts that a command line names.
func Scripts(line, dir string) (paths []string) {
	previous := ""
	for _, word := range shellWord.FindAllString(line, -1) {
		var names []string
		quoted := strings.ContainsAny(word, `"'`)
		word = os.ExpandEnv(unquoter.Replace(word))
		switch {
		case strings.HasPrefix(previous, ">"):
		case previous == "cd":
			dir = within(dir, word)
		case previous == "-c" && quoted:
			paths = append(paths, Scripts(word, dir)...)
		case previous == "-m":
			module := strings.ReplaceAll(word, ".", "/")
			names = []string{module + ".py", module + "/__main__.py", word}
		default:
			names = []string{word[strings.LastIndexByte(word, '=')+1:]}
		}
		for _, name := range names {
			if path := within(dir, name); isScript(path, name, previous) {
				paths = append(paths, path)
			}
		}
		previous = word
	}
	return paths
}

var interpreter = lazyregexp.New(`(^|/)((ba|da|z)?sh|python[\d.]*|node|ruby|perl)$`)

func isScript(path, name, previous string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxScriptBytes {
		return false
	}
	suffix := strings.ToLower(filepath.Ext(name))
	if interpreter.MatchString(strings.TrimSuffix(filepath.ToSlash(name), ".exe")) {
		return false
	}
	return slices.Contains(scriptSuffixes, suffix) || interpreter.MatchString(previous) ||
		info.Mode()&0o100 != 0 && !filepath.IsAbs(name)
}

func within(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}
