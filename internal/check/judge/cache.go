package judge

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/process"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/spec"
)

const maxEntryBytes = 1 << 20

// reference matches ${NAME}, and a shell's $NAME.
var reference = lazyregexp.New(`\$\{?([A-Za-z_]\w*)`)

// settingsOf returns NAME=value for each variable that an endpoint refers to, as one
// may choose the model, and the digest of its scripts. It leaves out secrets, so that
// the cache answers without them.
func settingsOf(e *spec.Endpoint, getenv func(string) string) (settings []string) {
	texts := []string{e.URL, e.Command}
	for name, value := range e.Headers {
		if !safetext.NamesSecret(name) {
			texts, settings = append(texts, value), append(settings, name+": "+value)
		}
	}
	for _, match := range reference.FindAllStringSubmatch(strings.Join(texts, " "), -1) {
		if name := match[1]; !safetext.NamesSecret(name) {
			settings = append(settings, name+"="+strings.TrimSpace(getenv(name)))
		}
	}
	slices.Sort(settings)
	if scripts := process.ScriptDigest(e.Command, e.Dir); scripts != "" {
		settings = append(settings, scripts)
	}
	return settings
}

func (j *Judge) key(texts ...string) digest {
	return keyOf(&j.config.Endpoint, slices.Concat(texts, j.settings)...)
}

// keyOf hashes what could change an answer. It leaves out what differs between
// machines: the spec's folder and the keys.
func keyOf(e *spec.Endpoint, texts ...string) digest {
	parameters := jsontext.Value(slices.Clone(e.Parameters))
	_ = parameters.Format(jsontext.ReorderRawObjects(true)) // fails only when there are none
	hash := sha256.New()
	for _, part := range append([]string{e.Type, e.URL, e.Model, string(parameters), e.Command}, texts...) {
		_, _ = fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return digest(hash.Sum(nil))
}

// derive returns the key of something that is kept about a question.
func derive(question digest, what string) digest { return sha256.Sum256(append(question[:], what...)) }

// A cache holds a file for each reply, so jobs can share or merge it with no lock.
// It holds nothing of the question.
type cache struct{ folder string }

// HasCache reports whether a judge's cache holds any answer.
func HasCache(config *spec.Judge) bool {
	entries, _ := os.ReadDir(config.Cache) // What cannot be listed holds none.
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return filepath.Ext(e.Name()) == ".json" })
}

// load returns "" for an entry that is missing or unreadable.
func (c cache) load(key digest) string {
	if c.folder == "" {
		return ""
	}
	entry, err := files.ReadText(c.path(key), maxEntryBytes)
	if err != nil {
		return ""
	}
	return string(entry)
}

func (c cache) store(key digest, reply []byte) error {
	if c.folder == "" {
		return nil
	}
	return files.Write(c.path(key), slices.Concat(reply, []byte("\n")))
}

// move gives an entry another key. One that a parallel job has moved first is no error.
func (c cache) move(from, to digest) error {
	if err := os.Rename(c.path(from), c.path(to)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (c cache) path(key digest) string {
	return filepath.Join(c.folder, fmt.Sprintf("%x.json", key))
}
