package spec

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/input/template"
	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

// addCaseFiles adds the cases of the files that a pattern names, from the
// spec's own folder.
func (l *loader) addCaseFiles(pattern yamldoc.Value) {
	glob := pattern.Text()
	if !pattern.IsScalar() {
		return
	}
	l.noteGlob(filepath.Dir(l.File), glob)
	paths, err := files.Glob(filepath.Dir(l.File), glob)
	if err == nil {
		_, err = os.Stat(paths[0])
	}
	if err != nil {
		pattern.Fail("no file matches %s; case_files are found from the folder of the spec", problem.Quote(glob))
		return
	}
	for _, path := range paths {
		if identity := files.Identity(path); !l.isRead[identity] {
			l.isRead[identity] = true
			l.addCaseFile(path)
		}
	}
}

func (l *loader) addCaseFile(path string) {
	before := len(l.Cases)
	l.isJudged = map[string]bool{}
	var err error
	switch strings.ToLower(filepath.Ext(path)) {
	case ".yaml", ".yml":
		err = l.addYAMLCases(path)
	default:
		err = l.addRecordCases(path)
	}
	if err != nil {
		l.decoder.Report(err)
	} else if len(l.Cases) == before && !l.decoder.Failed() {
		l.decoder.Report(problem.At(path, 1, "this case file holds no cases; fill it, or leave it out of case_files"))
	}
}

var caseFileSection = yamldoc.Section[loader]{Where: "in a case file", Closed: true, Keys: []yamldoc.Key[loader]{
	{Name: "cases", Set: (*loader).addCases},
}}

// addYAMLCases reads a list of cases, a "cases" key, or a single case.
func (l *loader) addYAMLCases(path string) error {
	text, err := files.ReadText(path, yamldoc.MaxBytes)
	if err != nil {
		return err
	}
	root, ok := l.decoder.Parse(path, text)
	if !root.Get("cases").IsNull() {
		caseFileSection.Decode(root, l)
	} else if ok {
		l.addCases(root)
	}
	return nil
}

func (l *loader) addRecordCases(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return files.Problem(path, 0, err)
	}
	defer file.Close()
	layout := rows.Layout{Columns: caseKeys, NeedsNoID: true}
	layout.Advice = ", or name its columns in the prompt, as {{question}}"
	for _, u := range l.usesOf(&l.template) {
		if !slices.Contains(layout.Named, u.name) && !template.IsEscape(u.name) {
			layout.Named = append(layout.Named, u.name)
		}
	}
	for record, err := range rows.Read(path, file, layout) {
		if err != nil {
			return err
		}
		l.addRow(record)
	}
	l.settleFilesColumn()
	return nil
}

func (l *loader) addRow(row rows.Record) {
	if row.CSV {
		l.splitListCells(row)
	} else {
		l.respellKeys(row)
	}
	keys := row
	keys.Fields = slices.DeleteFunc(slices.Clone(row.Fields), func(field rows.Field) bool {
		return l.isColumn(field.Name) || isSeveralReferences(field) || string(field.Value) == `""`
	})
	mapping, ok := l.decoder.FromRecord(keys)
	if !ok {
		return
	}
	d := l.startCase(mapping)
	isBlank := func(key string) bool { return row.Names(key) && mapping.Get(key).Len() == 0 }
	d.isRow = true
	d.hasBlankKey = slices.ContainsFunc(expectingKeys, isBlank)
	d.Input.Text, d.Reference = l.shared(d.Input.Text), l.shared(d.Reference)
	uses := l.usesOf(d)
	columns := append(blankOwnKeys(d, uses, row.Names), l.columnsOf(row, uses)...)
	l.addCase(d, mapping, columns, uses)
}

// respellKeys reads a JSON row's "ID" as id, as a CSV header is read, unless it is a var that the spec names.
func (l *loader) respellKeys(row rows.Record) {
	for i, field := range row.Fields {
		key := caseKeyBySpelling[problem.Squash(field.Name)]
		if key == "" || row.Fields.Has(key) {
			continue
		}
		if !isNamedBy(template.Var{Name: field.Name}, l.usesOf(&l.template)) {
			row.Fields[i].Name = key
		}
	}
}

var caseKeyBySpelling = func() map[string]string {
	keys := map[string]string{}
	for _, key := range caseKeys {
		keys[problem.Squash(key)] = key
	}
	return keys
}()

var cellSeparators = map[string]string{
	"tags":         rows.TagSeparators,
	"expected_all": rows.PhraseSeparators,
	"expected_any": rows.PhraseSeparators,
	"forbidden":    rows.PhraseSeparators,
}

// splitListCells turns the cells of list columns into lists.
func (l *loader) splitListCells(row rows.Record) {
	for i, field := range row.Fields {
		if field.Name == "checks" || field.Name == "turns" || field.Name == "vars" {
			row.Fields[i].Value = jsonInCell(field.Value)
		}
		if _, isList := cellSeparators[field.Name]; !isList {
			continue
		}
		entries := l.readListCell(row.File, row.Line, field.Name, rows.Text(field.Value))
		if list, err := json.Marshal(entries); err == nil {
			row.Fields[i].Value = list
		}
	}
}

var commaBeforeWord = lazyregexp.New(`, ?\pL`)

// readListCell returns the entries of a cell that gives the value of a key.
func (l *loader) readListCell(file string, line int, key, cell string) []string {
	entries, err := rows.ParseList(cell, cellSeparators[key])
	switch {
	case err != nil:
		l.decoder.Report(problem.At(file, line, "%s cannot be %s: %v", key, problem.Quote(cell), err))
		return []string{cell}
	case key == "forbidden" && slices.Equal(entries, []string{cell}) && commaBeforeWord.MatchString(cell):
		l.decoder.Warn(problem.At(file, line, `a forbidden cell with a comma is one phrase; write several as a|b, `+
			`or one as ["a, b"]`))
	}
	return entries
}

// jsonInCell reads a cell as the JSON that it holds, if it does.
func jsonInCell(cell jsontext.Value) jsontext.Value {
	if value := jsontext.Value(rows.Text(cell)); value.IsValid() {
		return value
	}
	return cell
}
