// Panics crashes in the way that its argument names. A comment @NAME marks the line of function NAME's frame.
package main

import (
	"os"
	"runtime/debug"
)

type ledger struct{ total int }

var nothing *ledger

func (l *ledger) balance() int {
	return l.total /* @main.(*ledger).balance */
}

//go:noinline
func audit(l *ledger) int {
	return l.balance() + 1 /* @main.audit */
}

//go:noinline
func recurse(depth int) int { /* @main.recurse */
	return recurse(depth+1) + 1
}

func main() {
	debug.SetTraceback("crash")
	debug.SetMaxStack(16 << 10)
	if os.Args[1] == "overflow" {
		os.Exit(recurse(0))
	}
	os.Exit(audit(nothing)) /* @main.main */
}
