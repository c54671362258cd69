package results

import (
	"testing"

	"github.com/argate/argate/scoring"
)

func TestATestThatGotNoAnswerIsAnError(t *testing.T) {
	for why, isError := range map[string]bool{
		"openai.InternalServerError: Error code: 503 - {'error': {'message': 'down'}}":     true,
		"openai.RateLimitError: Error code: 429":                                           true,
		"openai.APIConnectionError: Connection error.":                                     true,
		"openai.APITimeoutError: Request timed out.":                                       true,
		"anthropic.APIStatusError: Error code: 529":                                        true,
		"urllib.error.HTTPError: HTTP Error 503: Service Unavailable":                      true,
		"urllib.error.URLError: <urlopen error [Errno 111] Connection refused>":            true,
		"requests.exceptions.HTTPError: 502 Server Error: Bad Gateway for url: /chat":      true,
		"httpx.HTTPStatusError: Client error '429 Too Many Requests' for url '/'\nMore at": true,
		"httpx.ReadTimeout":       true,
		"Error: 503 down":         true,
		"TypeError: fetch failed": true,

		"openai.BadRequestError: Error code: 400":                false,
		"urllib.error.HTTPError: HTTP Error 404: Not Found":      false,
		"AssertionError: 503 != 200":                             false,
		"assert 503 == 200":                                      false,
		"AssertionError: assert 'ok' in 'RateLimitError: 429'":   false,
		"AssertionError: wrong\nopenai.RateLimitError: it said":  false,
		"Failed: DID NOT RAISE <class 'openai.RateLimitError'>":  false,
		"Failed: 500 words are too many":                         false,
		"Failed: Timeout (>10.0s) from pytest-timeout.":          false,
		"json.decoder.JSONDecodeError: Expecting value: line 1":  false,
		"KeyError: 'answer'":                                     false,
		"Error: expect(received).toBe(expected) // Object.is eq": false,
	} {
		var trial scoring.Result
		FailTest(&trial, why)
		if (trial.Error == why) != isError || (trial.Passed == nil) != isError {
			t.Errorf("%q gives %+v, and is an error: %v", why, trial, isError)
		}
	}
}

func TestAFailedAssertionOutweighsAnOutage(t *testing.T) {
	const assertion, outage = "AssertionError: no", "TypeError: fetch failed"
	for _, reasons := range [][]string{{assertion, outage}, {outage, assertion}} {
		var trial scoring.Result
		for _, why := range reasons {
			FailTest(&trial, why)
		}
		if trial.Passed == nil || *trial.Passed || trial.Error != "" {
			t.Errorf("%q give %+v, want a failure", reasons, trial)
		}
	}
}
