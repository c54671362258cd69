package spec

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/input/template"
	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/problem"
)

// filesKey lists a case's attachments. It is also a word that datasets use, so it is always a var too.
const filesKey = "files"

const notPaths = "files must be a list of paths; write it like [photo.png, terms.pdf]"

// documentExtensions, like those of pictures, show that a missing file was meant to be sent.
var documentExtensions = []string{".txt", ".doc", ".docx", ".xlsx", ".pptx", ".heic", ".tiff", ".m4a", ".mp4"}

// attachments is what a loader knows of the files that cases name.
type attachments struct {
	defaultFiles yamldoc.Value
	attachmentAt map[string]*Attachment
	// isVetted holds the files that each model was found to take, or was reported not to.
	isVetted map[vetting]bool
	column   filesColumn
}

// A filesColumn is the evidence, in one file of cases, on a key that may be a note or a dataset's
// own, such as the files that a patch touches.
type filesColumn struct {
	// mistakes count only if the column was meant to attach files.
	mistakes []*problem.Problem
	// likely counts those of them that name a picture or a document.
	likely      int
	hasAttached bool
}

func (c *filesColumn) doubt(mistake *problem.Problem, isLikely bool) {
	if c.mistakes = append(c.mistakes, mistake); isLikely {
		c.likely++
	}
}

func namesDocument(path string) bool {
	return mediumByName(path) != "" || slices.Contains(documentExtensions, strings.ToLower(filepath.Ext(path)))
}

type vetting struct {
	file  *Attachment
	model *Endpoint
}

func (d *draft) setFiles(v yamldoc.Value) {
	if d.files = v; listsPaths(v) {
		d.adding(v)
	}
}

func listsPaths(v yamldoc.Value) bool {
	return !slices.ContainsFunc(v.Items(), func(item yamldoc.Value) bool {
		return !item.IsScalar() || item.IsLiteral()
	})
}

// namesFiles reports a {{files}}.
func (u use) namesFiles() bool { return isNamedBy(template.Var{Name: filesKey}, []use{u}) }

// isFilePaths reports the {{files}} of an HTTP target's request, which needs no var.
func (u use) isFilePaths() bool { return u.name == filesKey && (u.key == "url" || u.key == "body") }

// attachFiles gives a case the files of the defaults and its own. In a conversation, they go with the first turn.
func (l *loader) attachFiles(d *draft, turns []draft, sent []use) {
	if !l.defaultFiles.IsNull() {
		d.Files = l.readFiles(l.defaultFiles, pathsIn(l.defaultFiles), d, false)
	}
	if !d.files.IsNull() {
		d.Files = append(d.Files, l.readOwnFiles(d, slices.Concat(d.uses, usesIn(d.turns), usesIn(l.tools), sent))...)
	}
	d.allFiles = d.Files
	for i := range turns {
		turn := &turns[i]
		if !turn.files.IsNull() {
			turn.Files = l.readFiles(turn.files, pathsIn(turn.files), turn, false)
		}
		d.allFiles = slices.Concat(d.allFiles, turn.Files)
		turn.allFiles = d.allFiles
	}
	if len(turns) > 0 {
		turns[0].Files, d.Files = turns[0].allFiles, nil
	}
}

// readOwnFiles returns none if the key is only a var: one that a placeholder names, or that lists no paths.
func (l *loader) readOwnFiles(d *draft, uses []use) Attachments {
	if slices.ContainsFunc(uses, func(u use) bool { return u.namesFiles() && !u.isFilePaths() }) {
		return nil
	}
	if !listsPaths(d.files) {
		isVar := d.isRow || slices.ContainsFunc(uses, use.isFilePaths)
		isLikely := !isVar && slices.ContainsFunc(d.files.Items(), namesFile)
		l.column.doubt(problem.At(d.File, d.Line, notPaths), isLikely)
		return nil
	}
	paths := d.files.Texts()
	if cell, _ := d.Vars.Lookup(filesKey); cell.IsCell {
		paths = listIn(cell, rows.PhraseSeparators)
	}
	return l.readFiles(d.files, paths, d, true)
}

func pathsIn(list yamldoc.Value) []string {
	if !listsPaths(list) {
		list.Fail(notPaths)
		return nil
	}
	return list.Texts()
}

// readFiles finds paths from the folder of the file that lists them.
func (l *loader) readFiles(list yamldoc.Value, paths []string, d *draft, mayBeData bool) (found Attachments) {
	scope := d.scope()
	isUnknown := func(u use) bool { _, ok := scope.Lookup(u.name); return !ok }
	if l.usesTemplates && !d.isRow && slices.ContainsFunc(usesIn(list), isUnknown) {
		return nil // The placeholder is reported.
	}
	paths, _ = l.fillPhrases(paths, scope, rows.PhraseSeparators)
	from, _ := list.Place()
	for _, written := range paths {
		if written = strings.TrimSpace(written); written == "" {
			continue
		}
		switch a, err := l.attachment(written, filepath.Dir(from)); {
		case err == nil:
			found, l.column.hasAttached = append(found, a), l.column.hasAttached || mayBeData
		case mayBeData:
			l.column.doubt(unreadable(d, written, from, err), namesDocument(written))
		default:
			l.decoder.Report(unreadable(d, written, from, err))
		}
	}
	return found
}

func unreadable(d *draft, written, from string, err error) *problem.Problem {
	cause, fix := err.Error(), "files are found from the folder of "+filepath.Base(from)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		cause = failure.Err.Error()
	}
	if strings.Contains(written, "://") {
		fix = "files are paths and not URLs, so download it first"
	}
	return problem.At(d.File, d.Line, "the file %s cannot be attached: %s; %s", problem.Quote(written), cause, fix)
}

// attachment opens each file once.
func (l *loader) attachment(path, folder string) (*Attachment, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	given := path
	path, err := filepath.Abs(path)
	if known := l.attachmentAt[path]; known != nil || err != nil {
		return known, err
	}
	l.noteFile(given)
	name := path
	if specFolder, err := filepath.Abs(filepath.Dir(l.File)); err == nil {
		if relative, err := filepath.Rel(specFolder, path); err == nil {
			name = filepath.ToSlash(relative)
		}
	}
	a, err := openAttachment(name, path)
	if err == nil {
		l.attachmentAt[path] = a
	}
	return a, err
}

// settleFilesColumn decides, at the end of a file of cases, whether its files column was meant to attach any.
func (l *loader) settleFilesColumn() {
	switch column := l.column; {
	case column.hasAttached, 2*column.likely > len(column.mistakes):
		for _, mistake := range column.mistakes {
			l.decoder.Report(mistake)
		}
	case len(column.mistakes) > 0:
		l.decoder.Warn(problem.At(column.mistakes[0].File, column.mistakes[0].Line,
			"files lists no file that exists, so it is only a var; correct the paths, "+
				"or name it x-files to silence this"))
	}
	l.column = filesColumn{}
}

// vetFiles refuses the files that a model which is sent the case cannot take.
func (l *loader) vetFiles(c *Case) {
	if len(c.allFiles) == 0 {
		return
	}
	for _, target := range l.allTargets() {
		l.vetFilesFor(c, target, "the target")
	}
	if l.Judge != nil && c.hasRubric() {
		l.vetFilesFor(c, &l.Judge.Endpoint, "the judge")
	}
}

func (l *loader) vetFilesFor(c *Case, model *Endpoint, role string) {
	if !model.IsModel() {
		return
	}
	var size int64
	for _, a := range c.allFiles {
		cause := ""
		if size += a.size; size > maxModelBytes {
			cause = "it takes the case's files over 20 MB; make them smaller"
		} else if key := (vetting{a, model}); !l.isVetted[key] {
			l.isVetted[key], cause = true, a.unfitFor(model)
		}
		if cause != "" {
			l.decoder.Report(problem.At(c.File, c.Line, "%s cannot take %s: %s", role, problem.Quote(a.Name), cause))
			return
		}
	}
}

func (c *Case) hasRubric() bool {
	return slices.ContainsFunc(c.Checks, func(k Check) bool { return k.Rubric != "" }) ||
		slices.ContainsFunc(c.Turns, func(turn Case) bool { return turn.hasRubric() })
}

// AllFiles returns the files of all a case's turns. For a turn, they are its own and those before it.
func (c *Case) AllFiles() Attachments { return c.allFiles }
