package review

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/problem"
)

// otherCode holds the extensions of programming languages that no rule reads.
var otherCode = strings.Fields(".c .h .cc .cpp .cxx .hh .hpp .cu .m .mm .swift .php .scala .groovy .clj .cljs .dart " +
	".ex .exs .erl .hs .ml " +
	".fs .vb .lua .pl .pm .r .jl .zig .nim .cr .elm .sol .vue .svelte .astro .sh .bash .zsh .ps1 .pyx .f90")

// noteUnread records the rules that cannot read some of the code that the change adds, and says so.
func (x *examination) noteUnread(files []*change.File) {
	const effect = ", so what the others look for, such as injection, is not measured: "
	unread := map[string][]string{}
	for _, f := range files {
		code := f.After()
		isCode := code.Language != source.Other || slices.Contains(otherCode, strings.ToLower(path.Ext(f.Path)))
		if !isCode || len(f.Hunks) == 0 {
			continue
		}
		why, isGenerated := "only the rules about tests, unfinished work and secrets read this language",
			code.Role == source.Generated
		if isGenerated {
			why = "only the rules about any text, such as secrets, read generated and vendored code"
		} else if code.Language == source.Other {
			why = "only the rules about any text, such as secrets, read this language"
		}
		isUnread := false
		for i := range x.rules {
			if rule := &x.rules[i]; rule.Scan != nil &&
				(isGenerated && rule.InProduct || rule.ReadsRole(code.Role) && !rule.Knows(code.Language)) {
				if isUnread = true; !slices.Contains(x.unread, rule) {
					x.unread = append(x.unread, rule)
				}
			}
		}
		if isUnread {
			unread[why] = append(unread[why], f.Path)
		}
	}
	for _, why := range slices.Sorted(maps.Keys(unread)) {
		x.doubts = append(x.doubts, why+effect+problem.QuoteSome(unread[why]))
	}
}
