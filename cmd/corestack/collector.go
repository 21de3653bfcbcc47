package main

import (
	"runtime"
	"runtime/debug"
)

// delayCollection puts the first garbage collection off from 4 MiB to 16. Most runs end before that, and the rest go on as usual.
func delayCollection() {
	usual := debug.SetGCPercent(400)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
