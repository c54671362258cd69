package tools

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/text/lazyregexp"
)

// A profile is a coverage report in any format.
type profile struct {
	// files holds spans by the name that the report gives their file.
	files map[string][]span
	// roots are the folders from which the report says that names start.
	roots []string
}

// A span is a run of lines that can be executed.
type span struct {
	first, last int
	didRun      bool
}

var (
	goBlock  = lazyregexp.New(`^(.+):(\d+)\.\d+,(\d+)\.\d+ (\d+) (\d+)$`)
	lcovLine = lazyregexp.New(`^DA:(\d+),([^,]+)`)
)

func readProfile(text []byte) (p profile, err error) {
	p.files = map[string][]span{}
	switch text = bytes.TrimSpace(text); {
	case bytes.HasPrefix(text, []byte("mode:")):
		p.readGo(string(text))
	case bytes.HasPrefix(text, []byte("<")):
		err = p.readCobertura(text)
	default:
		err = p.readLCOV(string(text))
	}
	if err == nil && len(p.files) == 0 {
		err = errors.New("it names no file in LCOV, Cobertura or Go's format")
	}
	return p, err
}

func (p *profile) readGo(text string) {
	for line := range strings.Lines(text) {
		if m := goBlock.FindStringSubmatch(strings.TrimSpace(line)); m != nil && m[4] != "0" {
			p.files[m[1]] = append(p.files[m[1]], span{number(m[2]), number(m[3]), m[5] != "0"})
		}
	}
}

func (p *profile) readLCOV(text string) error {
	name := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if file, ok := strings.CutPrefix(line, "SF:"); ok {
			if name = file; p.files[file] == nil {
				p.files[file] = []span{} // A file with nothing to execute is still listed.
			}
		} else if line == "end_of_record" {
			name = ""
		} else if m := lcovLine.FindStringSubmatch(line); m != nil && name != "" {
			count, _ := strconv.ParseFloat(m[2], 64) // What is no number did not run.
			p.files[name] = append(p.files[name], span{number(m[1]), number(m[1]), count > 0})
		}
	}
	if name != "" {
		return errors.New("its last record is cut short")
	}
	return nil
}

func (p *profile) readCobertura(text []byte) error {
	var report struct {
		Sources []string `xml:"sources>source"`
		Classes []struct {
			File  string `xml:"filename,attr"`
			Lines []struct {
				Number int     `xml:"number,attr"`
				Hits   float64 `xml:"hits,attr"`
			} `xml:"lines>line"`
		} `xml:"packages>package>classes>class"`
	}
	decoder := xml.NewDecoder(bytes.NewReader(text))
	// The text is UTF-8 already, whatever it declares.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	if err := decoder.Decode(&report); err != nil {
		return err
	}
	p.roots = report.Sources
	for _, class := range report.Classes {
		spans := p.files[class.File]
		for _, line := range class.Lines {
			spans = append(spans, span{line.Number, line.Number, line.Hits > 0})
		}
		p.files[class.File] = spans
	}
	return nil
}

// number reads digits. Too many give the largest int, which is past the end of any file.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
