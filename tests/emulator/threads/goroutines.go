// Usage: goroutines INPUT. One goroutine spins with no call in its loop, so the others and the
// collector go on only if the runtime preempts it by a signal.
package main

import (
	"os"
	"runtime"
	"time"
)

func main() {
	input, _ := os.ReadFile(os.Args[1])
	runtime.GOMAXPROCS(1)
	go func() {
		for {
		}
	}()
	lengths := make(chan int)
	time.AfterFunc(5*time.Millisecond, func() {
		runtime.GC()
		lengths <- len(input)
	})
	os.Exit(<-lengths)
}
