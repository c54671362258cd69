package tools

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// A dependency is a package that a message names. Its version may be empty.
type dependency struct{ name, version string }

var (
	// As osv-scanner writes it: Package 'lodash@4.17.20' is vulnerable.
	quotedPackage = lazyregexp.New("(?i)\\b(?:package|module|dependency):? " +
		"['\"`](@?[^@'\"`\\s]+)(?:@([^'\"`\\s]+))?['\"`]")
	// As govulncheck writes it: in 2 packages (a and b).
	listedPackages = lazyregexp.New(`\b(?:package|module)s? \(([^()]+)\)`)
	listSeparator  = lazyregexp.New(`,? and |, `)

	separators    = strings.NewReplacer("_", "-", ".", "-")
	versionKey    = lazyregexp.New(`^\W*(version|resolved)[^\w-]`)
	versionRange  = lazyregexp.New(`([\^~]|[>~]=|~>)\s*v?\d[\w-]*`)
	mavenProperty = lazyregexp.New(`\$\{([\w-]+)\}`)
)

func packagesIn(message string) (packages []dependency) {
	for _, m := range quotedPackage.FindAllStringSubmatch(message, -1) {
		packages = append(packages, dependency{fold(m[1]), fold(m[2])})
	}
	for _, m := range listedPackages.FindAllStringSubmatch(message, -1) {
		for _, name := range listSeparator.Split(m[1], -1) {
			packages = append(packages, dependency{name: fold(name)})
		}
	}
	return packages
}

// fold makes Flask_Login, flask.login and flask-login one name, as Python's installers do.
func fold(text string) string { return separators.Replace(strings.ToLower(text)) }

// A manifest is the folded lines of a file that lists dependencies, in any format.
type manifest []string

// lineAdding returns the line of f by which the change brings in a package, or 0.
func (r *runner) lineAdding(f *change.File, p dependency) int {
	if _, ok := r.manifests[f]; !ok {
		r.manifests[f] = [2]manifest{strings.Split(fold(string(f.Old)), "\n"), strings.Split(fold(string(f.New)), "\n")}
	}
	before, after := r.manifests[f][0], r.manifests[f][1]
	isWritten := func(line int) bool { return r.Wrote(f.Path, line) }
	if name, version := after.pin(p); name > 0 {
		switch old, _ := before.pin(p); {
		case isWritten(name) && old == 0:
			return name
		case old > 0 || name == version: // It was there, or has only moved.
			return 0
		}
		return version
	}
	// The version is a range, is set elsewhere, or is not in the message.
	named := after.naming(p.name)
	if at := slices.IndexFunc(named, isWritten); at >= 0 {
		return named[at]
	}
	if isVersion := exactly(p.version); len(named) > 0 && !slices.ContainsFunc(before, isVersion) {
		return slices.IndexFunc(after, isVersion) + 1
	}
	return 0
}

// naming returns the numbers of the lines that name a package, and not one whose name only holds it.
func (m manifest) naming(name string) (numbers []int) {
	group, artifact, isMaven := strings.Cut(name, ":")
	if !isMaven {
		artifact = name
	}
	whole := lazyregexp.New(`(^|[^\w/@-]|node-modules/|(^|[\s'"])/)` + regexp.QuoteMeta(artifact) + `($|[^\w/-]|/\d)`)
	inGroup := lazyregexp.New(`(^|[^\w-])` + regexp.QuoteMeta(group) + `[^\w-]|<groupid>\$`)
	for i, line := range m {
		names := strings.Contains(line, artifact) && whole.MatchString(line)
		if names && isMaven {
			names = slices.ContainsFunc(m[max(0, i-2):min(len(m), i+3)], inGroup.MatchString)
		}
		if names || requiresModuleOf(line, name) {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}

// pin returns the lines that name a package and set it to exactly its version, or zeros.
func (m manifest) pin(p dependency) (name, version int) {
	isVersion := exactly(p.version)
	for _, name := range m.naming(p.name) {
		if isVersion(m[name-1]) {
			return name, name
		}
		if version := m.versionBelow(name); version > 0 && isVersion(m[version-1]) {
			return name, version
		}
	}
	return 0, 0
}

// versionBelow returns the line that sets the version of the entry that starts on a line, or 0.
func (m manifest) versionBelow(start int) int {
	depth := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	for i := start; i < len(m) && strings.TrimSpace(m[i]) != "" && depth(m[i]) >= depth(m[start-1]); i++ {
		if !versionKey.MatchString(m[i]) {
			continue
		}
		if property := mavenProperty.FindStringSubmatch(m[i]); property != nil {
			return slices.IndexFunc(m, func(line string) bool { return strings.Contains(line, "<"+property[1]+">") }) +
				1
		}
		return i + 1
	}
	return 0
}

// exactly returns a test for a line that holds a version other than as the start of a range.
func exactly(version string) func(line string) bool {
	pattern := lazyregexp.New(`(^|[^\w-])v?` + regexp.QuoteMeta(strings.TrimPrefix(version, "v")) + `($|[^\w-])`)
	return func(line string) bool {
		return version != "" && pattern.MatchString(line) &&
			pattern.MatchString(versionRange.ReplaceAllString(line, ""))
	}
}

// requiresModuleOf reports whether a line of go.mod names the module that holds a package.
func requiresModuleOf(line, name string) bool {
	if !strings.Contains(name, "/") || !strings.Contains(line, " v") {
		return false
	}
	return slices.ContainsFunc(strings.Fields(line), func(word string) bool {
		return strings.HasPrefix(name, word+"/")
	})
}

// goModules returns the changed go.mod files that a result of govulncheck may mean.
// It says "go.mod" whichever folder it ran in, and names that module only in a call stack.
func (r *runner) goModules(module string) (paths []string) {
	declares := lazyregexp.New(`(?m)^module\s+"?` + regexp.QuoteMeta(module) + `"?(\s|$)`)
	for _, f := range r.Files {
		if path.Base(f.Path) == "go.mod" && (module == "" || declares.Match(f.New)) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}
