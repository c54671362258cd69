// Package tooltest serves tests that run another program, such as python3 or node.
package tooltest

import (
	"os"
	"os/exec"
	"testing"
)

// Require skips a test unless the programs are on PATH. With ARGATE_REQUIRE_TOOLS set, it fails the test instead.
func Require(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("ARGATE_REQUIRE_TOOLS") != "" {
			t.Fatal(err)
		} else if err != nil {
			t.Skip(err)
		}
	}
}
