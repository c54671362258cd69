// Argate decides in CI whether a change to an AI system may ship.
// Run "argate --help" for its commands.
package main

import (
	"context"
	"os"

	_ "github.com/argate/argate/internal/system/heap" // It paces the garbage collector.
)

func main() {
	os.Exit(run(context.Background(), os.Args, os.Stdin, os.Stdout, os.Stderr))
}
