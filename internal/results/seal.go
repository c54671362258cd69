package results

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
)

// A file of results must hold no secret, and checks must see the answer as it was given. So a row
// whose answer held one is written masked, beside a seal: the row as it was, encrypted with a key
// that is kept outside the project.

const (
	sealKeyVariable = "ARGATE_SEAL_KEY"
	sealPrefix      = "argate-seal-1:"
)

type sealContent struct {
	Row jsontext.Value `json:"row"`
	// Secrets are those without a known shape. Whoever opens the seal must hide them too.
	Secrets []string `json:"secrets"`
}

// answerKeys are the keys of a [line] that hold what checks look at.
var answerKeys = []string{"response", "thinking", "tool_calls", "messages", "context", "state", "metadata"}

// withoutSecrets returns a row as it is, or else masked and with its seal.
func withoutSecrets(row []byte) ([]byte, error) {
	record, err := rows.Object(row)
	if err != nil {
		return nil, err
	}
	masked, heldSecret := []byte("{"), false
	for _, field := range record.Fields {
		value, held := []byte(field.Value), false
		if slices.Contains(answerKeys, field.Name) {
			value, held = safetext.MaskAnswer(value)
		}
		masked, heldSecret = fmt.Appendf(masked, "%q:%s,", field.Name, value), heldSecret || held
	}
	if !heldSecret {
		return row, nil
	}
	content, err := json.Marshal(sealContent{row, safetext.LearnedIn(string(row))}, rows.Lenient)
	return fmt.Appendf(masked, `"seal":%q}`, seal(content)), err
}

// IsSealed reports whether a [Line] is of an answer that held a secret.
func IsSealed(line []byte) bool {
	record, err := rows.Object(line)
	return err != nil || record.Fields.Has("seal")
}

// seal takes its nonce from the content, so that equal rows stay equal.
func seal(content []byte) string {
	aead, nonceKey := sealCipher()
	mac := hmac.New(sha256.New, nonceKey)
	mac.Write(content)
	nonce := mac.Sum(nil)[:aead.NonceSize()]
	return sealPrefix + base64.StdEncoding.EncodeToString(append(nonce, aead.Seal(nil, nonce, content, nil)...))
}

// unseal puts back the answer as it was given. Without the key the trial is an error, since the
// masked answer could pass a check that the real one fails.
func (r *rowReader) unseal() {
	encoded, isSeal := strings.CutPrefix(r.sealText, sealPrefix)
	if !isSeal || r.result.Error != "" {
		return
	}
	var content sealContent
	aead, _ := sealCipher()
	sealed, _ := base64.StdEncoding.DecodeString(encoded) // What is damaged does not open.
	if size := aead.NonceSize(); len(sealed) > size {
		if opened, err := aead.Open(nil, sealed[:size], sealed[size:], nil); err == nil {
			_ = json.Unmarshal(opened, &content, rows.Lenient) // withoutSecrets wrote it.
		}
	}
	given, err := Row(content.Row)
	if content.Row == nil || err != nil {
		r.result.Error = scoring.SealedError
		return
	}
	safetext.Learn(content.Secrets...)
	r.result.Response, r.result.Structured, r.result.Thinking = given.Response, given.Structured, given.Thinking
	r.result.ToolCalls, r.result.Messages, r.result.Extras = given.ToolCalls, given.Messages, given.Extras
}

func (r *rowReader) seal(value jsontext.Value) error {
	r.sealText = onlyText(value)
	return nil
}

func sealCipher() (aead cipher.AEAD, nonceKey []byte) {
	secret := strings.TrimSpace(os.Getenv(sealKeyVariable))
	if secret == "" {
		secret = machineKey()
	}
	key, forNonces := sha256.Sum256([]byte("cipher "+secret)), sha256.Sum256([]byte("nonce "+secret))
	block, _ := aes.NewCipher(key[:]) // Neither fails with a key of this size.
	aead, _ = cipher.NewGCM(block)
	return aead, forNonces[:]
}

// machineKey is made on first use. Where it cannot be kept, it lasts as long as the process.
var machineKey = sync.OnceValue(func() string {
	fresh := rand.Text()
	cache, err := os.UserCacheDir()
	if err != nil {
		return fresh
	}
	path := filepath.Join(cache, "argate", "seal-key")
	if _, err := os.Stat(path); err != nil {
		_, _ = os.Mkdir(cache, 0o700), os.Mkdir(filepath.Dir(path), 0o700) // They may exist.
		// A link appears whole or not at all, so parallel runs agree on one key.
		if draft := path + "." + rand.Text(); os.WriteFile(draft, []byte(fresh), 0o600) == nil {
			_, _ = os.Link(draft, path), os.Remove(draft)
		}
	}
	if kept, err := os.ReadFile(path); err == nil && len(kept) > 0 {
		return string(kept)
	}
	return fresh
})
