package hazard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

var (
	weakHash   = lazyregexp.New(`(?i)^(md[45]|sha-?1)$`)
	weakCipher = lazyregexp.New(`(?i)^(des3?|tripledes|a?rc4|des-[\w-]+|rc4-\w+|[\w-]+-ecb)$`)
)

// WeakCrypto finds broken hashes and ciphers, and TLS that trusts any certificate.
func WeakCrypto(f *source.File, _ int) []change.Hit {
	c := code{f}
	fromHashlib := c.importedFrom("hashlib")
	return change.EachToken(f, func(i int) string {
		switch algorithm := c.algorithmAt(i, fromHashlib); {
		case weakHash.MatchString(algorithm) && !slices.ContainsFunc(c.arguments(i), expr.disclaimsSecurity):
			return fmt.Sprintf("%s is a broken hash; use SHA-256, or Argon2 for passwords", strings.ToUpper(algorithm))
		case weakCipher.MatchString(algorithm):
			return fmt.Sprintf("%s is a weak cipher; use AES-GCM or ChaCha20-Poly1305", strings.ToUpper(algorithm))
		case c.IsMember(i) && (c.Is(i, "MODE_ECB") || c.Is(i, "ECB") && c.Is(i-2, "mode", "modes")):
			return "ECB mode shows the patterns of what it encrypts; use GCM"
		case c.skipsVerification(i):
			return "TLS certificates are not verified; keep the check, and trust the certificate's authority"
		}
		return ""
	})
}

// algorithmAt returns what the call at i names, if it is a call into a library of cryptography.
func (c code) algorithmAt(i int, fromHashlib map[string]bool) string {
	if !c.isCall(i) {
		return ""
	}
	switch owner := c.owner(i); {
	case c.Is(i, "createHash", "createCipher", "createCipheriv"), owner == "hashlib" && c.Is(i, "new"),
		owner == "subtle":
		return c.At(i + 2).Contents()
	case slices.Contains([]string{"hashlib", "hashes", "algorithms", "CryptoJS"}, owner),
		owner == "" && fromHashlib[c.Text(i)]:
		return c.Text(i)
	case c.Is(i, "New", "Sum", "NewCipher", "NewTripleDESCipher", "new", "encrypt"):
		return owner
	}
	return ""
}

func (e expr) disclaimsSecurity() bool { return e.Reads(e.from, "usedforsecurity", "=", "False") }

func (c code) skipsVerification(i int) bool {
	isSet := c.Is(i+1, ":", "=")
	switch c.Text(i) {
	case "InsecureSkipVerify":
		return isSet && c.Is(i+2, "true")
	case "rejectUnauthorized":
		return isSet && c.Is(i+2, "false")
	case "NODE_TLS_REJECT_UNAUTHORIZED":
		return isSet && (c.Is(i+2, "0") || c.At(i+2).Contents() == "0")
	case "verify_mode", "cert_reqs":
		return isSet && c.Is(c.exprAt(i+2).to-1, "CERT_NONE")
	case "_create_unverified_context":
		return c.owner(i) == "ssl"
	case "get", "post", "put", "patch", "delete", "head", "request", "Client", "AsyncClient":
		return c.isCall(i) && slices.ContainsFunc(c.arguments(i), func(e expr) bool {
			return c.Reads(e.from, "verify", "=", "False")
		})
	}
	return false
}
