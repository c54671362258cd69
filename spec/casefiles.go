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
	"github.com/argate/argate/internal/text/problem"
)

// addCaseFiles adds the cases of the files that a pattern names, from the
// spec's own folder.
func (l *loader) addCaseFiles(pattern yamldoc.Value) {
	glob := pattern.Text()
	if !pattern.IsScalar() || l.mustRestart() {
		return
	}
	paths, err := files.Glob(filepath.Dir(l.File), glob)
	if err == nil {
		_, err = os.Stat(paths[0])
	}
	if err != nil {
		pattern.Fail("no file matches %s; case_files are found from the folder of the spec", problem.Quote(glob))
		return
	}
	for _, path := range paths {
		if identity := files.Identity(path); !l.isRead[identity] && !l.mustRestart() {
			l.isRead[identity] = true
			l.addCaseFile(path)
		}
	}
}

func (l *loader) addCaseFile(path string) {
	before := len(l.Cases)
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
	root, ok := l.parsed[path]
	if !ok {
		text, err := files.ReadText(path, yamldoc.MaxBytes)
		if err != nil {
			return err
		}
		root, ok = l.decoder.Parse(path, text)
	}
	if !root.Get("cases").IsNull() {
		caseFileSection.Decode(root, l)
	} else if ok {
		l.addCases(root)
	}
	if ok && l.mustRestart() {
		l.parsed[path] = root
	}
	return nil
}

func (l *loader) addRecordCases(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return files.Problem(path, 0, err)
	}
	defer file.Close()
	keys := caseSection.Names()
	for record, err := range rows.Read(path, file, rows.Layout{Columns: keys}) {
		if err != nil || l.mustRestart() {
			return err
		}
		if record.CSV {
			l.splitListCells(record)
		}
		var columns Vars
		if l.usesTemplates {
			record.Fields, columns = splitColumns(record, keys)
		} else {
			l.needsTemplates = l.needsTemplates || l.namesColumnOf(record, keys)
		}
		if mapping, ok := l.decoder.FromRecord(record); ok {
			l.addCase(mapping, columns)
		}
	}
	return nil
}

// splitColumns parts a row into the fields that are keys of a case, and the others as vars.
func splitColumns(row rows.Record, keys []string) (fields rows.Fields, columns Vars) {
	fields = make(rows.Fields, 0, len(row.Fields))
	for _, field := range row.Fields {
		if slices.Contains(keys, field.Name) {
			fields = append(fields, field)
			continue
		}
		column := template.Var{Name: field.Name, Value: template.ValueOf(field.Value)}
		column.IsCell = row.CSV && (row.Separator != ';' || !rows.MayMarkThousands(column.Text))
		columns = append(columns, column)
	}
	for _, name := range row.Header {
		if !slices.Contains(keys, name) && row.Fields.Get(name) == nil {
			columns = append(columns, template.Var{Name: name})
		}
	}
	return fields, columns
}

// namesColumnOf reports whether the defaults or a target name a row's column, which makes
// a spec one of templates. A placeholder that is forbidden may well be meant as typed.
func (l *loader) namesColumnOf(row rows.Record, keys []string) bool {
	uses := slices.Concat(l.template.uses, usesIn(l.template.turns))
	for _, target := range l.allTargets() {
		uses = append(uses, target.uses...)
	}
	uses = slices.DeleteFunc(uses, func(u use) bool { return u.isInCommand || slices.Contains(callNames, u.name) && u.key != "forbidden" })
	if len(uses) == 0 {
		return false
	}
	_, columns := splitColumns(row, keys)
	for _, u := range uses {
		if at, _ := columns.Root(u.name); at >= 0 && u.key != "forbidden" {
			return true
		}
		if len(columns) > 0 && !l.isRefused[u] {
			l.isRefused[u] = true
			l.decoder.Warn(problem.At(u.file, u.line,
				"{{%s}} is plain text, as the spec has no prompt or vars; to fill it from a column, add vars: {} under defaults", u.name))
		}
	}
	return false
}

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
		separators, isList := cellSeparators[field.Name]
		if !isList {
			continue
		}
		cell := rows.Text(field.Value)
		entries, err := rows.ParseList(cell, separators)
		if err != nil {
			l.decoder.Report(problem.At(row.File, row.Line, "%s cannot be %s: %v", field.Name, problem.Quote(cell), err))
		} else if list, err := json.Marshal(entries); err == nil {
			row.Fields[i].Value = list
		}
	}
}

// jsonInCell reads a cell as the JSON that it holds, if it does.
func jsonInCell(cell jsontext.Value) jsontext.Value {
	if value := jsontext.Value(rows.Text(cell)); value.IsValid() {
		return value
	}
	return cell
}
