// The first byte of the input picks a panic, or something that only looks like one.
package main

import (
	"io"
	"os"
	"runtime/debug"
	"sync"
)

var nowhere *int

//go:noinline
func indexes(input []byte) { input[input[1]] = 1 }

//go:noinline
func faults() { *nowhere = 1 }

//go:noinline
func panics(input []byte) { panic(string(input)) }

//go:noinline
func unlocks() { new(sync.Mutex).Unlock() }

//go:noinline
func descends(depth int) int { return descends(depth+1) + 1 }

//go:noinline
func sinks(depth int) int { return sinks(depth+2) + 2 }

func main() {
	debug.SetMaxStack(1 << 20)
	input, _ := io.ReadAll(os.Stdin)
	os.Stderr.Write(input)
	switch input[0] {
	case 'i':
		indexes(input)
	case 'f':
		faults()
	case 'p':
		panics(input)
	case 'u':
		unlocks()
	case 'd':
		descends(0)
	case 's':
		sinks(0)
	case 'g':
		go faults()
		select {}
	case 'a':
		defer func() { panic(recover()) }()
		faults()
	case 'r':
		defer func() { recover(); os.Exit(2) }()
		faults()
	case 'e':
		os.Exit(2)
	}
}
