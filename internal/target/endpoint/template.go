package endpoint

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/input/template"
)

// fillRequest fills the placeholders of a URL and a JSON body. Our own names win over
// a case's vars, but for run, and for files when there are none, which are words that datasets use.
func fillRequest(address, body string, c *conversation) (string, []byte, error) {
	paths := template.Var{Name: "files", Value: template.ValueOf(rows.Encode(c.files.Paths()))}
	vars := slices.Concat(template.Vars{{Name: "run", Value: template.Value{Text: c.run}}, paths}, c.Vars)
	if len(c.files) > 0 {
		vars = append(vars, paths)
	}
	vars = append(vars, template.Vars{
		{Name: "input", Value: template.ValueOf(inputJSON(c.input))},
		{Name: "id", Value: template.Value{Text: c.ID}},
		{Name: "trial", Value: template.Value{Text: strconv.Itoa(c.Trial), IsJSON: true}},
		{Name: "messages", Value: template.ValueOf(rows.Encode(c.history))},
	}...)
	for p := range template.Placeholders(address + body) {
		if at, _ := vars.Root(p.Name); at == len(vars)-1 && c.notMessages != nil {
			return "", nil, c.notMessages
		}
	}
	return template.Fill(address, vars, escapeInURL), template.FillJSON([]byte(body), vars), nil
}

// escapeInURL writes a space as "%20", since "+" means one in a query alone.
func escapeInURL(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
