package spec

import (
	"crypto/sha256"
	"fmt"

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
	decoder := &yamldoc.Decoder{Homes: homes}
	root, ok := decoder.Parse(path, text)
	if !ok {
		return nil, decoder.Err()
	}
	parsed := map[string]yamldoc.Value{path: root}
	l := load(path, parsed, decoder, false)
	if l.mustRestart() {
		*decoder = yamldoc.Decoder{Homes: homes}
		l = load(path, parsed, decoder, true)
	}
	if err := decoder.Err(); err != nil {
		return nil, err
	}
	l.Hash, l.Warnings = fmt.Sprintf("%x", sha256.Sum256(text)), decoder.Warnings()
	return l.Spec, nil
}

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
	// In a spec with no prompt or vars, {{name}} is plain text. Any case may be the
	// first to need templates, and the spec is then read again with usesTemplates set.
	usesTemplates, needsTemplates bool
	// parsed holds the files that the second reading need not parse again.
	parsed    map[string]yamldoc.Value
	sources   map[string]source
	isRefused map[use]bool
}

func load(path string, parsed map[string]yamldoc.Value, decoder *yamldoc.Decoder, usesTemplates bool) *loader {
	l := &loader{
		Spec: Default(), decoder: decoder, usesTemplates: usesTemplates, parsed: parsed,
		indexOfID: map[string]int{}, isRead: map[string]bool{files.Identity(path): true},
		sources: map[string]source{}, isRefused: map[use]bool{},
	}
	l.File = path
	l.read(parsed[path])
	return l
}

func (l *loader) mustRestart() bool { return l.needsTemplates && !l.usesTemplates }

// A key added after a release must be Lenient, here and in every open section:
// users' specs may already hold a key like it, which is only a warning.
var topSection = yamldoc.Section[loader]{Where: "at the top level", Keys: []yamldoc.Key[loader]{
	{Name: "name", Lenient: true, Claims: yamldoc.Value.IsScalar, Set: func(l *loader, v yamldoc.Value) {
		l.Name = v.Text()
	}},
	{Name: "global", Set: func(l *loader, v yamldoc.Value) { globalSection.Decode(v, &l.Global) }},
	{Name: "defaults", Set: func(l *loader, v yamldoc.Value) { l.defaults = v }},
	{Name: "cases", Set: func(l *loader, v yamldoc.Value) { l.cases = v }},
	{Name: "case_files", Set: func(l *loader, v yamldoc.Value) { l.caseFiles = v }},
	{Name: "tags", Set: func(l *loader, v yamldoc.Value) { l.tags = v }},
	{Name: "prompt", Lenient: true, Claims: isPrompt, Set: func(l *loader, v yamldoc.Value) { l.prompt = l.readPrompt(v) }},
	{Name: "target", Lenient: true, Claims: isEndpoint, Set: func(l *loader, v yamldoc.Value) { l.Target = l.readTarget(v) }},
	{Name: "targets", Lenient: true, Claims: holdsTargets, Set: (*loader).readTargets},
	{Name: "judge", Lenient: true, Claims: isEndpoint, Set: (*loader).readJudge},
	{Name: "embeddings", Lenient: true, Claims: holdsEmbeddings, Set: (*loader).readEmbeddings},
	{Name: "scores", Lenient: true, Claims: holdsScoreLimits, Set: (*loader).readScores},
	{Name: "results", Lenient: true, Claims: holdsExpressions, Set: (*loader).readMapping},
	{Name: "tools", Lenient: true, Claims: holdsTools, Set: func(l *loader, v yamldoc.Value) { l.tools = v }},
	{Name: "history", Lenient: true, Claims: hasKeyOf("keep_answers"), Set: func(l *loader, v yamldoc.Value) { historySection.Decode(v, l.Spec) }},
	{Name: "prices", Lenient: true, Claims: holdsPrices, Set: (*loader).readPrices},
	{Name: "metrics", Lenient: true, Claims: hasKeyOf("values", "stability", "bands", "regression"), Set: (*loader).readMetrics},
	// ParseReview reads this one, and from the base of a change.
	{Name: "review", Lenient: true, Claims: yamldoc.Value.IsMapping, Set: func(*loader, yamldoc.Value) {}},
}}

var historySection = yamldoc.Section[Spec]{Where: "under history", Closed: true, Keys: []yamldoc.Key[Spec]{
	{Name: "keep_answers", Set: func(s *Spec, v yamldoc.Value) {
		s.SharesAnswers = v.Bool()
		s.OmitsAnswers = !s.SharesAnswers
	}},
}}

var homes = func() map[string]string {
	homes := map[string]string{}
	globalSection.AddHomes(homes)
	caseSection.AddHomes(homes)
	topSection.AddHomes(homes)
	return homes
}()

func (l *loader) read(root yamldoc.Value) {
	if root.IsList() {
		root.Fail(`a spec is a mapping, not a list; put a list of cases under "cases:"`)
		return
	}
	topSection.Decode(root, l)
	tools := readTools(l.tools)
	for _, target := range l.allTargets() {
		target.Tools, target.uses = tools, append(target.uses, toolUses(l.tools)...)
	}
	l.readAcceptances()
	l.readDefaults(l.defaults)
	l.addCases(l.cases)
	for _, pattern := range l.caseFiles.Items() {
		l.addCaseFiles(pattern)
	}
	if len(l.Cases) == 0 && l.caseFiles.IsNull() && !l.mustRestart() && !l.defaults.IsNull() {
		l.finishDefaults()
	}
	l.settleTargets()
	l.readTagLimits(l.tags)
}
