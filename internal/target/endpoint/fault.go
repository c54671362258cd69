package endpoint

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/text/lazyregexp"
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
	// details are those of Google's errors, which may say how long to wait.
	details jsontext.Value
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
	spendLimitWords = lazyregexp.New(`(?i)insufficient_quota|credit.balance|billing_hard_limit|budget_exceeded|` +
		`spend(ing)?[ _](limit|cap)|API usage limits|usage_limit_exceeded|openrouter_(key_limit|\w+_budget)|` +
		`key limit exceeded`)
	// DashScope gives its limits for a minute the code insufficient_quota.
	throttleWords     = lazyregexp.New(`(?i)#(token|rate)-limit|^allocated quota exceeded`)
	unknownModelWords = lazyregexp.New(`(?i)model_not_found|DeploymentNotFound|not a valid model|(invalid|` +
		`unknown) model|` +
		`\bmodel:? (\S+ )?(is |was |does )?not (found|exist)|\bmodels/\S+ is not found|^model: \S+ not_found_error`)
	wrongKeyWords = lazyregexp.New(`(?i)API key not valid|API key expired|incorrect API key|pass a valid API key`)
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
	kind, code := rows.Text(e.Type), rows.Text(e.Code)
	f := &fault{
		status:  response.StatusCode,
		header:  response.Header,
		details: e.Details,
		message: cmp.Or(e.Message, rows.Text(value), string(body)),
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

func (f *fault) says(words *lazyregexp.Regexp) bool {
	return f.status/100 == 4 && words.MatchString(f.message+" "+f.codes)
}

// isOutOfCredit reports a limit that waiting does not cure. OpenRouter's 402 with
// a Retry-After only waits for the calls under way to be paid for.
func (f *fault) isOutOfCredit() bool {
	if f.status == http.StatusPaymentRequired {
		_, isWait := f.askedWait()
		return !isWait
	}
	return f.says(spendLimitWords) && !f.says(throttleWords)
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

// askedWait reads how long a server asks to be left alone.
func (f *fault) askedWait() (seconds float64, isAsked bool) {
	if ms, err := strconv.ParseFloat(f.header.Get("Retry-After-Ms"), 64); err == nil && ms >= 0 {
		return ms / 1000, true
	}
	after := f.header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(after, 64); err == nil && seconds >= 0 {
		return seconds, true
	}
	if date, err := http.ParseTime(after); err == nil {
		return max(time.Until(date).Seconds(), 0), true
	}
	var details []struct {
		RetryDelay string `json:"retryDelay"`
	}
	_ = decode(f.details, &details) // Other providers' details ask for no wait.
	for _, detail := range details {
		if delay, err := time.ParseDuration(detail.RetryDelay); err == nil && delay > 0 {
			return delay.Seconds(), true
		}
	}
	return 0, false
}
