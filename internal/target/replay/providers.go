package replay

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/subosito/gotenv"

	"github.com/argate/argate/internal/system/files"
)

// The providers' own hosts.
const (
	OpenAIHost    = "api.openai.com"
	AnthropicHost = "api.anthropic.com"
)

// defaultProviders are where the official SDKs go when their variable is not set.
var defaultProviders = map[string]string{
	"OPENAI_BASE_URL":    "https://" + OpenAIHost + "/v1",
	"ANTHROPIC_BASE_URL": "https://" + AnthropicHost,
}

// envFiles are those that the common loaders read outside production.
var envFiles = []string{
	".env", ".env.local", ".env.development", ".env.development.local", ".env.test", ".env.test.local",
}

// providers returns where the calls to each variable's address would go without the gateway.
func (c Config) providers() (map[string]*url.URL, error) {
	providers := map[string]*url.URL{}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(defaultProviders)), c.Variables) {
		text, source, err := c.lookup(name)
		if err != nil {
			return nil, err
		}
		if text = cmp.Or(text, defaultProviders[name]); text == "" {
			return nil, fmt.Errorf("the environment variable %s is not set, so replay has nowhere to send its calls; "+
				"export the provider's address, or remove it from replay.variables", name)
		}
		address, err := url.Parse(text)
		if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
			return nil, fmt.Errorf("%s in %s does not hold a URL, which replay needs; "+
				"write it like http://localhost:8000/v1", name, source)
		}
		providers[name] = address
	}
	return providers, nil
}

// lookup returns a variable as the app would have it, and where it is set. The app
// cannot take it from a .env file itself, since loaders leave the gateway's value alone.
func (c Config) lookup(name string) (value, source string, _ error) {
	if value = strings.TrimSpace(c.Getenv(name)); value != "" || c.Dir == "" {
		return value, "the environment", nil
	}
	for _, file := range envFiles {
		path := filepath.Join(c.Dir, file)
		variables, err := readEnvFile(path)
		if err != nil {
			return "", "", err
		}
		switch found := strings.TrimSpace(variables[name]); {
		case found == "":
		case value == "":
			value, source = found, path
		case found != value: // A guess could send the app's key to the wrong provider.
			return "", "", fmt.Errorf("%s and %s give %s different addresses, and replay cannot tell which the app "+
				"loads; export the one to use", source, path, name)
		}
	}
	return value, source, nil
}

// readEnvFile skips the lines that it cannot parse, as loaders do. A folder, such as a virtualenv, holds nothing.
func readEnvFile(path string) (gotenv.Env, error) {
	const largestFile = 1 << 20
	if info, _ := os.Stat(path); info == nil || !info.Mode().IsRegular() {
		return gotenv.Env{}, nil
	}
	text, err := files.ReadText(path, largestFile)
	if err != nil {
		return nil, err
	}
	if variables, err := gotenv.Unmarshal(string(text)); err == nil {
		return variables, nil
	}
	lines := slices.DeleteFunc(bytes.Split(text, []byte("\n")), func(line []byte) bool {
		_, err := gotenv.Unmarshal(string(line))
		return err != nil
	})
	return gotenv.Parse(bytes.NewReader(bytes.Join(lines, []byte("\n")))), nil
}
