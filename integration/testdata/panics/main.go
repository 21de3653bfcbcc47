// Panics crashes in the way that its argument names. A comment @NAME marks the line of function NAME's frame.
package main

import (
	"errors"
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

func refuse(reason string) {
	panic(errors.New("cannot audit: " + reason)) /* @main.refuse */
}

func main() {
	debug.SetTraceback("crash")
	debug.SetMaxStack(16 << 10)
	if os.Args[1] == "overflow" {
		os.Exit(recurse(0))
	} else if os.Args[1] != "nil" {
		refuse(os.Args[1])
	}
	os.Exit(audit(nothing)) /* @main.main */
}
