// Two bugs that end in one panic of the standard library.
package main

import (
	"io"
	"os"
	"strings"
)

//go:noinline
func pad(count int) string { return strings.Repeat(" ", -count) }

//go:noinline
func rule(count int) string { return strings.Repeat("--", 3-count) }

func main() {
	input, _ := io.ReadAll(os.Stdin)
	if input[0] == 'p' {
		println(pad(int(input[0])))
	}
	if input[0] == 'r' {
		println(rule(int(input[0])))
	}
}
