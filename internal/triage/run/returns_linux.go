package run

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"corestack/internal/core"
)

// findChangingReturn reads the stack over and over while the thread runs. It returns the outermost address at which one
// return address keeps replacing another, or zero. The function that they lead to is making one call after another.
func (t busyThread) findChangingReturn(sp uint64, limit time.Duration) uint64 {
	// A slot that changes only once or twice shows progress, and not a loop.
	const belowSP, fewestChanges = 1024, 4
	memory, err := os.Open(procPath(t.pid, "mem"))
	if err != nil {
		return 0
	}
	defer memory.Close()
	mappings := mappingsOf(t.pid)
	stack := mappings.at(sp)
	wordSize := uint64(8)
	if mappings.isNarrow() {
		wordSize = 4
	}
	low := max(stack.start, sp-belowSP) &^ (wordSize - 1)
	high := min(stack.end, low+core.WatchedStack)
	if high <= low {
		return 0
	}

	send(t.pid, syscall.SIGCONT)
	defer awaitStop(t.id)
	defer send(t.pid, syscall.SIGSTOP)
	changes := map[uint64]int{}
	outermost := uint64(0)
	before, now := make([]byte, high-low), make([]byte, high-low)
	for start := time.Now(); time.Since(start) < limit; nap(moment) {
		if _, err := memory.ReadAt(now, int64(low)); err != nil {
			break
		}
		for at := uint64(0); at+wordSize <= high-low; at += wordSize {
			old, current := word(before[at:at+wordSize]), word(now[at:at+wordSize])
			if old == current || !mappings.at(old).isCode || !mappings.at(current).isCode {
				continue
			}
			changes[low+at]++
			if changes[low+at] >= fewestChanges {
				outermost = max(outermost, low+at)
			}
		}
		before, now = now, before
	}
	return outermost
}

func word(data []byte) uint64 {
	if len(data) == 4 {
		return uint64(binary.NativeEndian.Uint32(data))
	}
	return binary.NativeEndian.Uint64(data)
}

// mapping is a line of /proc/PID/maps.
type mapping struct {
	start, end uint64
	isCode     bool
}

// mappings are in the order of their addresses.
type mappings []mapping

func mappingsOf(pid int) (all mappings) {
	for line := range strings.Lines(procFile(pid, "maps")) {
		var m mapping
		var permissions string
		if _, err := fmt.Sscanf(line, "%x-%x %s", &m.start, &m.end, &permissions); err == nil {
			m.isCode = strings.Contains(permissions, "x") && !strings.Contains(permissions, "w")
			all = append(all, m)
		}
	}
	return all
}

// at returns an empty mapping if none holds addr.
func (all mappings) at(addr uint64) mapping {
	i, _ := slices.BinarySearchFunc(all, addr, func(m mapping, addr uint64) int { return cmp.Compare(m.end-1, addr) })
	if i == len(all) || addr < all[i].start {
		return mapping{}
	}
	return all[i]
}

// isNarrow reports whether the process has 32-bit addresses.
func (all mappings) isNarrow() bool { return len(all) > 0 && all[len(all)-1].start <= math.MaxUint32 }
