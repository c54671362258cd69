package endpoint

import (
	"cmp"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/results"
)

// A fault is what a reply says went wrong.
type fault struct {
	// status is the reply's own, or that which an error inside a 200 stands for.
	status  int
	header  http.Header
	message string
	// codes holds the error's type, code and details. It leaves out the rest of the
	// body, where a provider may repeat the input.
	codes string
}

// statusOfCode is for errors inside a 200 that have a name and no number.
var statusOfCode = map[string]int{
	"authentication_error": http.StatusUnauthorized,
	"invalid_api_key":      http.StatusUnauthorized,
	"billing_error":        http.StatusPaymentRequired,
	"rate_limit_error":     http.StatusTooManyRequests,
	"rate_limit_exceeded":  http.StatusTooManyRequests,
	"api_error":            http.StatusInternalServerError,
	"server_error":         http.StatusInternalServerError,
	"overloaded_error":     http.StatusServiceUnavailable,
	"timeout_error":        http.StatusGatewayTimeout,
}

// Providers give these under several statuses, so they are known by their words.
var (
	spendLimitWords = regexp.MustCompile(`(?i)insufficient_quota|credit.balance|billing_hard_limit|budget_exceeded|` +
		`spend(ing)?[ _](limit|cap)|API usage limits|usage_limit_exceeded|openrouter_(key_limit|\w+_budget)|key limit exceeded`)
	unknownModelWords = regexp.MustCompile(`(?i)model_not_found|DeploymentNotFound|not a valid model|(invalid|unknown) model|` +
		`\bmodel:? (\S+ )?(is |was |does )?not (found|exist)|\bmodels/\S+ is not found|^model: \S+ not_found_error`)
	wrongKeyWords = regexp.MustCompile(`(?i)API key not valid|API key expired|incorrect API key|pass a valid API key`)
)

// faultIn returns nil for a success. Only a provider's 200 is searched for an
// error, as the body of any other target means what its `reply` says.
func faultIn(response *http.Response, body []byte, isProvider bool) *fault {
	isOK := response.StatusCode/100 == 2
	if isOK && !isProvider {
		return nil
	}
	value := results.ErrorIn(body)
	var e struct {
		Message  string         `json:"message"`
		Type     jsontext.Value `json:"type"`
		Code     jsontext.Value `json:"code"`
		Details  jsontext.Value `json:"details"`
		Metadata struct {
			LimitSource string `json:"limit_source"`
		} `json:"metadata"`
	}
	_ = decode(value, &e) // An error of any other shape is shown as it is.
	kind, code := asText(e.Type), asText(e.Code)
	f := &fault{
		status:  response.StatusCode,
		header:  response.Header,
		message: cmp.Or(e.Message, asText(value), string(body)),
		codes:   strings.Join([]string{kind, code, string(e.Details), e.Metadata.LimitSource}, " "),
	}
	if !isOK {
		return f
	}
	if e.Message == "" && code == "" && kind == "" {
		return nil
	}
	f.status = cmp.Or(statusOfCode[code], statusOfCode[kind], http.StatusBadRequest)
	if number, err := strconv.Atoi(code); err == nil && 400 <= number && number <= 599 {
		f.status = number
	}
	return f
}

func (f *fault) says(words *regexp.Regexp) bool {
	return f.status/100 == 4 && words.MatchString(f.message+" "+f.codes)
}

// isOutOfCredit reports a limit that waiting does not cure. OpenRouter's 402 with
// a Retry-After only waits for the calls under way to be paid for.
func (f *fault) isOutOfCredit() bool {
	if f.status == http.StatusPaymentRequired {
		_, isWait := askedWait(f.header)
		return !isWait
	}
	return f.says(spendLimitWords)
}

// isTransient follows the SDKs of OpenAI and Anthropic.
func (f *fault) isTransient() bool {
	if f.isOutOfCredit() {
		return false
	}
	if advice, err := strconv.ParseBool(f.header.Get("X-Should-Retry")); err == nil {
		return advice
	}
	switch f.status {
	case http.StatusPaymentRequired, http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return true
	}
	return f.status >= http.StatusInternalServerError
}
