//go:build !linux

package files

import "io"

// WidenPipe does nothing: only Linux lets a pipe's writer set its size.
func WidenPipe(io.Writer) {}
