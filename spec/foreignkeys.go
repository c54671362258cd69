package spec

import (
	"regexp"
	"sync"

	"github.com/argate/argate/internal/text/problem"
)

// Other tools and home-made harnesses name their checks from a small vocabulary. These are its parts.
const (
	subjectWords = `(?:answer|output|response|reply)?`
	demandWords  = `(?:must|should|shall|assert|expect(?:s|ed)?|require[sd]?)`
	denialWords  = `(?:not|nt|never|cannot|doesnot|donot|no|ban(?:ned)?|forbid(?:s|den)?|` +
		`prohibited|disallowed|unexpected)`
	verbWords   = `(?:i?contains?|includes?|mentions?|says?|ha(?:ve|s)|equals?|match(?:es)?|calls?|(?:start|end)s?with)`
	banWords    = `(?:excludes?|avoid|omit)`
	nounWords   = `(?:phrase|keyword|word|term|(?:sub)?string|pattern|regex|tool(?:call)?)s?`
	extentWords = `(?:all|any|one)?(?:of)?`
	topicWords  = `(?:` + verbWords + `|` + nounWords + `)+` + extentWords
)

type foreignKey struct {
	pattern *regexp.Regexp
	ours    string
}

// foreignKeys match a whole key, without its case and separators. The first that does gives our key for it.
var foreignKeys = sync.OnceValue(func() []foreignKey {
	return []foreignKey{
		{wholeKey(`assert(?:ion)?s?|graders|evaluators|validators|scorers`), "checks"},
		{wholeKey(`(?:` + demandWords + `|` + denialWords + `)+(?:equals?|match(?:es)?|calls?|(?:start|end)s?with|` +
			`(?:pattern|regex|tool(?:call)?)s?)`), "checks"},
		{wholeKey(demandWords + `?` + denialWords + topicWords), "forbidden"},
		{wholeKey(demandWords + banWords + `|mustnot|(?:black|block|deny)list`), "forbidden"},
		{wholeKey(`(?:` + demandWords + verbWords + `|i?contains?|includes?)(?:any|one)(?:of)?`), "expected_any"},
		{wholeKey(demandWords + `(?:to)?` + topicWords), "expected_all"},
		{wholeKey(`i?contains` + extentWords + `|includes?all`), "expected_all"},
		{wholeKey(`mustpass`), "critical"},
	}
})

func wholeKey(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`^` + subjectWords + `(?:` + pattern + `)$`)
}

// ourKeyFor returns the case key that does the job of one such as must_not_contain, or "" if name asks for no check.
func ourKeyFor(name string) string {
	name = problem.Squash(name)
	for _, key := range foreignKeys() {
		if key.pattern.MatchString(name) {
			return key.ours
		}
	}
	return ""
}
