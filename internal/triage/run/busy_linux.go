package run

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"corestack/internal/core"
)

// One stack cannot show which of several nested loops never ends. So a thread that runs is watched for a moment.

// position is where a thread was stopped.
type position struct{ sp, pc uint64 }

// compare puts the deeper first.
func (p position) compare(other position) int {
	return cmp.Or(cmp.Compare(p.sp, other.sp), cmp.Compare(p.pc, other.pc))
}

// busyThread is one of a process that is stopped.
type busyThread struct{ pid, id int }

// watchBusyThread lets a stopped process run on, if any of its threads does, and stops it again at a typical place. It
// returns the value for a Stuck mark. That many processes share the time that this may take.
func watchBusyThread(pid int, threads []activity, processes int) uint32 {
	const longestEach, longestAll = 500 * time.Millisecond, 10 * time.Second
	if len(threads) == 0 {
		return 0
	}
	busiest := slices.MaxFunc(threads, func(a, b activity) int { return cmp.Compare(a.ran, b.ran) })
	thread := busyThread{pid: pid, id: busiest.id}
	start, isReadable := thread.awaitStop()
	if busiest.ran == 0 || !isReadable {
		return 0
	}
	// Go's own timers are too coarse for this.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	limit := min(longestEach, longestAll/time.Duration(processes))
	slot := thread.findChangingReturn(start.sp, limit)
	thread.stopAtTypicalPlace(limit)
	return uint32(slot)
}

// pause lets the thread run, even if it shares this one's CPU.
func pause() {
	moment := unix.NsecToTimespec(int64(50 * time.Microsecond))
	_ = unix.Nanosleep(&moment, nil) // a shorter pause does no harm
}

// awaitStop returns false if the thread has ended, or may not be looked at.
func (t busyThread) awaitStop() (position, bool) {
	const state = 0
	for start := time.Now(); time.Since(start) < time.Second; pause() {
		_, fields := statOf(t.id)
		if len(fields) == 0 {
			break
		}
		if fields[state] != "T" {
			continue
		}
		// The line ends with the stack pointer and the pc.
		words := numbersIn(procFile(t.id, "syscall"))
		if len(words) > 2 {
			return position{sp: words[len(words)-2], pc: words[len(words)-1]}, true
		}
		if len(words) == 0 {
			break
		}
	}
	return position{}, false
}

// stopAtTypicalPlace stops the thread within the deepest tenth of the places where it spends its time. A loop that
// calls a function with a loop of its own is so always caught in that function.
func (t busyThread) stopAtTypicalPlace(limit time.Duration) {
	const samples, share = 100, 10
	var seen []position
	for start := time.Now(); len(seen) < samples && time.Since(start) < limit; {
		at, ok := t.step()
		if !ok {
			return
		}
		seen = append(seen, at)
	}
	if len(seen) == 0 {
		return
	}
	slices.SortFunc(seen, position.compare)
	typical := seen[len(seen)/share]
	for start := time.Now(); time.Since(start) < limit; {
		if at, ok := t.step(); !ok || at.compare(typical) <= 0 {
			return
		}
	}
}

// step lets the thread run for a moment.
func (t busyThread) step() (position, bool) {
	send(t.pid, syscall.SIGCONT)
	for range 3 {
		pause()
	}
	send(t.pid, syscall.SIGSTOP)
	return t.awaitStop()
}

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
	defer t.awaitStop()
	defer send(t.pid, syscall.SIGSTOP)
	changes := map[uint64]int{}
	outermost := uint64(0)
	before, now := make([]byte, high-low), make([]byte, high-low)
	for start := time.Now(); time.Since(start) < limit; pause() {
		if _, err := memory.ReadAt(now, int64(low)); err != nil {
			break
		}
		for at := uint64(0); at+wordSize <= high-low; at += wordSize {
			old, current := before[at:at+wordSize], now[at:at+wordSize]
			if bytes.Equal(old, current) || !mappings.at(word(old)).isCode || !mappings.at(word(current)).isCode {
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
