package safetext

import (
	"strings"

	"github.com/argate/argate/internal/text/lazyregexp"
)

var plainWord = lazyregexp.New(`^[\w@%+=:,./-]+$`)

// Command joins words into a line that a POSIX shell reads back as those words.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
