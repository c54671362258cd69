package results

import (
	"strings"

	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/scoring"
)

var (
	// thrown matches an exception as runners print it, and gives its class and its message.
	thrown = lazyregexp.New(`^(?:[\w$]+\.)*(\w+)(?::\s*(.*))?$`)
	// outageClass matches what HTTP clients and providers' SDKs raise for a call that got no answer.
	outageClass = lazyregexp.New(`Connect(ion)?(Refused|Reset|Aborted)?Error|(API|Read|Connect|Pool)Timeout|URLError|` +
		`RemoteDisconnected|RateLimit|Throttling|ResourceExhausted|Overloaded|ServiceUnavailable|InternalServerError|` +
		`AuthenticationError|^AI_RetryError`)
	// outageMessage is for classes that say too little, such as JavaScript's Error.
	outageMessage = lazyregexp.New(`^(Error code: |HTTP Error |(Client|Server) error ')?(401|408|429|50[0234]|529)\b|` +
		`^(Connection error\.|Request timed out\.|fetch failed)$`)
)

// FailTest gives a test's trial one more reason for which it did not pass. A runner calls it a failure
// when the test dies of a call that got no answer. That says nothing of the system, so here it is an error.
func FailTest(trial *scoring.Result, why string) {
	if trial.Reasons == nil && isOutage(why) {
		trial.Passed, trial.Error = nil, why
		return
	}
	trial.Passed, trial.Error, trial.Reasons = new(false), "", append(trial.Reasons, why)
}

func isOutage(why string) bool {
	firstLine, _, _ := strings.Cut(why, "\n")
	parts := thrown.FindStringSubmatch(strings.TrimSpace(firstLine))
	if parts == nil {
		return false
	}
	class, message := parts[1], parts[2]
	isVerdict := strings.Contains(class, "Assert") || !strings.HasSuffix(class, "Error")
	return outageClass.MatchString(class) || !isVerdict && outageMessage.MatchString(message)
}
