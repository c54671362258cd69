package review

import (
	"context"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/argate/argate/internal/system/files"
)

func TestFollowWaitsForWholeLinesAndNewFiles(t *testing.T) {
	path, lines, done := filepath.Join(t.TempDir(), "r.ndjson"), make(chan string), make(chan error)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go func() {
		done <- eachLine(ctx, path, true, func(number int, line []byte) {
			lines <- fmt.Sprint(number, " ", string(line))
		})
	}()
	for _, step := range []struct {
		write      func(string, []byte) error
		text, want string
	}{
		{files.Append, "a\r\n\nha", "1 a"},
		{files.Append, "lf\n", "3 half"},
		{files.Write, "rotated\n", "1 rotated"},
	} {
		if err := step.write(path, []byte(step.text)); err != nil {
			t.Fatal(err)
		}
		if got := <-lines; got != step.want {
			t.Errorf("got %q, want %q", got, step.want)
		}
	}
	stop()
	if err := <-done; err != nil {
		t.Error(err)
	}
}
