package shell

import (
	"strings"

	"github.com/argate/argate/internal/text/lazyregexp"
)

// cmdlets has the program that does the same for our purposes.
var cmdlets = map[string]string{
	"set-location": "cd", "sl": "cd", "push-location": "pushd", "pop-location": "popd",
	"get-content": "cat", "gc": "cat", "out-string": "cat", "out-null": "true", "write-output": "echo",
	"write-host":    "echo",
	"select-object": "tail -n", "select-string": "grep", "get-childitem": "ls", "start-sleep": "sleep",
	"set-content": "tee", "add-content": "tee", "out-file": "tee", "tee-object": "tee", "copy-item": "cp",
	"move-item":         "mv",
	"invoke-expression": "eval", "iex": "eval", "invoke-restmethod": "curl", "irm": "curl", "invoke-webrequest": "curl",
	"iwr": "curl",
}

var (
	psToken = lazyregexp.New(`(?s)@'\r?\n.*?\n'@|@"\r?\n.*?\n"@|'(?:[^']|'')*'|"(?:[^"\x60]|""|\x60.)*"|<#.*?#>|` +
		`#[^\n]*|\x60\r?\n|\x60.|(?i:(?:else)?if\s*\(\s*(?:-not |!)?\$[^()]*\))|\$(?:env:)?\w+\s*=\s*|\$\{\w+\}|\$\(|` +
		`&&|[\d*]?>&\d|[^\s'"\x60;|&(){}]+|.`)
	psAssignment = lazyregexp.New(`^\$(?:env:)?(\w+)\s*=\s*$`)
	psNoise      = lazyregexp.New(`(?is)^(#.*|<#.*|(else)?if\s*\(.*|-raw|-(literal|file)?path)$`)
	psKeyword    = lazyregexp.New(`(?i)^(&|\.|else|try|catch|finally)$`)
	// psEscapes turns the inside of a double-quoted string into bash's.
	psEscapes = strings.NewReplacer("`n", "\n", "`r", "", "`t", "\t", "``", "\\`", "`$", `\$`, "`\"", `\"`, "`", "",
		`""`, `\"`, `"`, `\"`, `\`, `\\`)
)

// FromPowerShell rewrites a PowerShell line as bash that makes the same calls with
// the same text. It knows strings, variables, pipes and chains, and reads a block
// as if it always ran. Anything else is left as it is, and may then not parse.
func FromPowerShell(line string) string {
	var out strings.Builder
	var closers []string
	tokens := psToken.FindAllString(line, -1)
	atStart := true
	for i, token := range tokens {
		starts := false
		switch {
		case psNoise.MatchString(token) || atStart && psKeyword.MatchString(token) || token == "\r":
			continue
		case token == " " || token == "\t" || token[0] == '`' && strings.HasSuffix(token, "\n"):
			token, starts = " ", atStart
		case token == ";" || token == "\n" || token == "{" || token == "}":
			token, starts = "\n", true
		case token == "|" || token == "&&":
			starts = true
		case token == "(" && atStart:
			token, starts, closers = "( ", true, append(closers, ")")
		case token == "(" || token == "$(":
			token, starts, closers = `"$( `, true, append(closers, `)"`)
		case token == ")" && len(closers) > 0:
			token, closers = closers[len(closers)-1], closers[:len(closers)-1]
		case psAssignment.MatchString(token):
			token = psAssignment.ReplaceAllString(token, "$1=")
			if i+1 < len(tokens) && !strings.ContainsAny(tokens[i+1][:1], `'"@$(0123456789`) {
				token, starts = token+"$_\n", true // The value is a command's output.
			}
		case atStart && cmdlets[strings.ToLower(token)] != "":
			token = cmdlets[strings.ToLower(token)]
		default:
			token = psWord(token)
		}
		out.WriteString(token)
		atStart = starts
	}
	return out.String()
}

func psWord(token string) string {
	single := func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
	switch last := len(token) - 1; {
	case last == 0:
		return token
	case strings.HasPrefix(token, "@'"):
		return single(strings.Trim(token[2:last-1], "\r\n"))
	case strings.HasPrefix(token, `@"`):
		return `"` + psEscapes.Replace(strings.Trim(token[2:last-1], "\r\n")) + `"`
	case token[0] == '\'':
		return single(strings.ReplaceAll(token[1:last], "''", "'"))
	case token[0] == '"':
		return `"` + psEscapes.Replace(token[1:last]) + `"`
	case token[0] == '`':
		return single(token[1:])
	case strings.HasSuffix(token, "$null"):
		return strings.TrimSuffix(token, "$null") + "/dev/null"
	case token[0] == '$': // PowerShell does not split a value into words.
		return `"` + strings.ReplaceAll(token, "env:", "") + `"`
	}
	return strings.ReplaceAll(token, `\`, "/")
}
