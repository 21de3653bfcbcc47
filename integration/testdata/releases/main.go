// Releases fails in the way that its argument names. It builds with every release since Go 1.18.
// A comment @NAME marks the line to blame.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"sync"
)

type order struct{ total int }

var nothing *order

func total(o *order) int { return o.total + 1 /* @main.total */ }

func doubled(o *order) int { return total(o) * 2 }

//go:noinline
func price() { os.Exit(doubled(nothing)) }

//go:noinline
func pick(list []int, i int) int { return list[i] /* @main.pick */ }

func guard(f func()) {
	defer func() {
		if r := recover(); r != nil {
			panic(r)
		}
	}()
	f()
}

//go:noinline
func wrap(f func()) {
	defer func() { panic(fmt.Errorf("while wrapped: %v", recover())) }()
	f()
}

//go:noinline
func overrun() { pick(make([]int, 3), 5) }

//go:noinline
func refuse() { panic(errors.New("the ledger is closed")) /* @main.refuse */ }

//go:noinline
func cleanUp() { nothing.total = 0 /* @main.cleanUp */ }

//go:noinline
func mishandle() {
	defer func() {
		if recover() != nil {
			cleanUp()
		}
	}()
	refuse()
}

var lock sync.Mutex

//go:noinline
func release() { lock.Unlock() /* @main.release */ }

//go:noinline
func load() { fmt.Fscan(bufio.NewReader(nil), new(string)) /* @main.load */ } //nolint:errcheck // It does not return.

//go:noinline
func recurse(depth int) int { return recurse(depth+1) + 1 /* @main.recurse */ }

func main() {
	debug.SetTraceback("crash")
	debug.SetMaxStack(64 << 10)
	switch os.Args[1] {
	case "nil":
		price()
	case "panic":
		refuse()
	case "again":
		guard(overrun)
	case "fault-again":
		guard(price)
	case "wrapped":
		wrap(refuse)
	case "in-handler":
		mishandle()
	case "fatal":
		release()
	case "library":
		load()
	case "overflow":
		recurse(0)
	}
}
