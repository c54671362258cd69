package rows

import (
	"fmt"
	"strings"

	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

var (
	decimalComma    = lazyregexp.New(`^[^,]*,\d+[^\d.,]*$`)
	pointedThousand = lazyregexp.New(`^[^\d.]*[1-9]\d{0,2}\.\d{3}[^\d.,]*$`)
)

// A Notation watches how one file writes its numbers. Beside "0,5", "1.234" may mean 1234.
type Notation struct {
	decimalComma, pointedThousand string
	hasSemicolons                 bool
}

// MayMarkThousands reports whether a number such as 2.000 is a thousand times more where decimals follow a comma.
func MayMarkThousands(text string) bool { return pointedThousand.MatchString(text) }

// NoteSemicolons says that the file parts its cells so, as spreadsheets do where decimals follow a comma.
func (n *Notation) NoteSemicolons() { n.hasSemicolons = true }

// Check takes each number as typed, and refuses a file once it has both kinds.
func (n *Notation) Check(text string) error {
	switch {
	case strings.Contains(text, ",") && decimalComma.MatchString(text):
		n.decimalComma = text
	case MayMarkThousands(text) && n.hasSemicolons:
		return fmt.Errorf("%s is ambiguous in a file with semicolons, as the point may mark thousands; "+
			"write it with no thousands mark, or with a decimal comma", problem.Quote(text))
	case MayMarkThousands(text):
		n.pointedThousand = text
	}
	if n.decimalComma == "" || n.pointedThousand == "" {
		return nil
	}
	return fmt.Errorf("%s is ambiguous in a file that also has %s, as the point may mark thousands; "+
		"write numbers with no thousands marks",
		problem.Quote(n.pointedThousand), problem.Quote(n.decimalComma))
}
