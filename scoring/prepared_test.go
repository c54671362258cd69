package scoring_test

import (
	"strings"
	"testing"

	"github.com/argate/argate/internal/text/safetext"
)

func TestAPreparedAnswerHidesASecretThatIsLearnedLater(t *testing.T) {
	const secret = "quince-harbour-lantern"
	result := says("a", "it is "+secret)
	result.Prepare()
	safetext.Learn(secret)
	if got := evaluate(t, "cases: [{id: a}]", result).Cases[0].Excerpt; got == "" || strings.Contains(got, secret) {
		t.Errorf("got %q", got)
	}
}
