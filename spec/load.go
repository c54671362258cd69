package spec

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/argate/argate/internal/check"
	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/system/files"
)

// Load reads a spec file and the case files that it names. Its error lists
// every mistake found, one a line, as "file:line: cause; fix".
func Load(path string) (*Spec, error) {
	text, err := files.ReadText(path, yamldoc.MaxBytes)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse is like [Load] for a file whose text is already in memory.
func Parse(path string, text []byte) (*Spec, error) {
	if err := refusePromptfooConfig(path, text); err != nil {
		return nil, err
	}
	decoder := newDecoder()
	root, ok := decoder.Parse(path, text)
	if !ok {
		return nil, decoder.Err()
	}
	l := load(path, root, decoder)
	if err := decoder.Err(); err != nil {
		return nil, err
	}
	l.Hash, l.Warnings = fmt.Sprintf("%x", sha256.Sum256(text)), decoder.Warnings()
	return l.Spec, nil
}

func newDecoder() *yamldoc.Decoder { return &yamldoc.Decoder{Homes: homes, LongList: "cases"} }

// A loader is a spec being read.
type loader struct {
	*Spec
	decoder   *yamldoc.Decoder
	checks    check.Reader
	indexOfID map[string]int
	isRead    map[string]bool
	// These depend on other keys, which may stand anywhere in the file.
	defaults, cases, caseFiles, tags, tools yamldoc.Value

	// template is the draft that each case starts from, and current is reused for each.
	template, current draft
	placeholders
	attachments
	sources map[string]source
	// large holds one copy of each long text that cases repeat.
	large map[string]string
	// unnamed holds the cases that were given an id, by that id.
	unnamed map[string][]int
	// isJudged holds the columns of the current case file that nothing reads.
	isJudged map[string]bool
}

func load(path string, root yamldoc.Value, decoder *yamldoc.Decoder) *loader {
	l := &loader{
		Spec: Default(), decoder: decoder,
		indexOfID: map[string]int{}, isRead: map[string]bool{files.Identity(path): true},
		sources: map[string]source{}, large: map[string]string{}, unnamed: map[string][]int{},
		placeholders: placeholders{isNoted: map[use]bool{}},
		attachments:  attachments{attachmentAt: map[string]*Attachment{}, isVetted: map[vetting]bool{}},
	}
	l.File = path
	l.noteFile(path)
	l.read(root)
	l.named.paths = append(l.named.paths, l.checks.Files...)
	return l
}

var topSection = yamldoc.Section[loader]{Where: "at the top level", Keys: []yamldoc.Key[loader]{
	{Name: "name", Set: func(l *loader, v yamldoc.Value) {
		if v.IsScalar() { // Any other shape is the user's own label, which gates nothing.
			l.Name = v.Text()
		}
	}},
	{Name: "global", Set: func(l *loader, v yamldoc.Value) { globalSection.Decode(v, &l.Global) }},
	{Name: "defaults", Set: func(l *loader, v yamldoc.Value) { l.defaults = v }},
	{Name: "cases", Set: func(l *loader, v yamldoc.Value) { l.cases = v }},
	{Name: "case_files", Set: func(l *loader, v yamldoc.Value) { l.caseFiles = v }},
	{Name: "tags", Set: func(l *loader, v yamldoc.Value) { l.tags = v }},
	{Name: "prompt", Set: func(l *loader, v yamldoc.Value) { l.prompt = l.readPrompt(v) }},
	{Name: "target", Set: ofMapping(func(l *loader, v yamldoc.Value) { l.Target = l.readTarget(v) })},
	{Name: "targets", Set: (*loader).readTargets},
	{Name: "judge", Set: ofMapping((*loader).readJudge)},
	{Name: "embeddings", Set: ofMapping((*loader).readEmbeddings)},
	{Name: "scores", Set: (*loader).readScores},
	{Name: "results", Set: (*loader).readMapping},
	{Name: "tools", Set: func(l *loader, v yamldoc.Value) { l.tools = v }},
	{Name: "history", Set: func(l *loader, v yamldoc.Value) { historySection.Decode(v, l.Spec) }},
	{Name: "prices", Set: (*loader).readPrices},
	{Name: "metrics", Set: ofMapping((*loader).readMetrics)},
	// ParseReview reads this one, and from the base of a change.
	{Name: "review", Set: func(_ *loader, v yamldoc.Value) { v.RequireMapping() }},
}}

// ofMapping keeps a value of another shape from read, which would go on to list the keys that it lacks.
func ofMapping(read func(*loader, yamldoc.Value)) func(*loader, yamldoc.Value) {
	return func(l *loader, v yamldoc.Value) {
		if v.RequireMapping() {
			read(l, v)
		}
	}
}

var historySection = yamldoc.Section[Spec]{Where: "under history", Closed: true, Keys: []yamldoc.Key[Spec]{
	{Name: "keep_answers", Set: func(s *Spec, v yamldoc.Value) {
		s.SharesAnswers = v.Bool()
		s.OmitsAnswers = !s.SharesAnswers
	}},
}}

// homes holds the keys that are a mistake in the wrong place.
var homes = func() map[string]yamldoc.Home {
	homes := map[string]yamldoc.Home{}
	add := func(where string, names []string) {
		for _, name := range names {
			if _, isTaken := homes[name]; !isTaken {
				isDistinct := strings.Contains(name, "_") ||
					slices.Contains([]string{"checks", "forbidden", "regex"}, name)
				homes[name] = yamldoc.Home{Where: where, IsWord: !isDistinct}
			}
		}
	}
	add(globalSection.Where, globalSection.Names())
	add(caseSection.Where, caseSection.Names())
	add("in an entry of checks", check.Kinds())
	add(topSection.Where, topSection.Names())
	add(scoreSection.Where, scoreSection.Names())
	homes["judge"] = yamldoc.Home{Where: "at the top level or in an entry of checks", IsWord: true}
	for _, label := range []string{"id", "name", "description", filesKey} { // People put these anywhere.
		delete(homes, label)
	}
	return homes
}()

func (l *loader) read(root yamldoc.Value) {
	if root.IsList() {
		root.Fail(`a spec is a mapping, not a list; put a list of cases under "cases:"`)
		return
	}
	topSection.Decode(root, l)
	l.offerTools()
	l.readAcceptances()
	l.readDefaults(l.defaults)
	l.addCases(l.cases)
	for _, pattern := range l.caseFiles.Items() {
		l.addCaseFiles(pattern)
	}
	if len(l.Cases) == 0 && l.caseFiles.IsNull() && !l.defaults.IsNull() {
		l.finishDefaults()
	}
	l.tellTwinsApart()
	l.settleTargets()
	l.reportUnknown()
	l.readTagLimits(l.tags)
}
