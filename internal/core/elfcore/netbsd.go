package elfcore

import (
	"cmp"
	"debug/elf"
)

func isNetBSD(n note) bool { return n.owner == "NetBSD-CORE" }

func (r *reader) readNetBSD(notes []note) {
	const processInfo, auxv, firstOfCPU elf.NType = 1, 2, 32
	r.Bottoms = []string{"___start", "_lwp_exit"} // a thread's first function would return to the latter
	r.segments.trimsZeros = true
	var previous uint64
	for _, n := range notes {
		switch {
		case !isNetBSD(n):
		case n.kind == processInfo && n.thread == 0:
			data := n.data()
			r.Signal.Name = r.Signals.Name(r.Arch.UintAt(data, 8, 4))
			r.Process.PID, r.crashed = r.Arch.UintAt(data, 80, 4), r.Arch.UintAt(data, 156, 4)
			r.Process.StartedAs = cmp.Or(r.Process.StartedAs, text(data, 124, 32))
		case n.kind == auxv && n.thread == 0:
			r.auxv(n.data(), 4, auxSunPath)
		case n.kind >= firstOfCPU && n.thread != previous:
			// The type of the general registers differs by CPU, but they come first.
			previous = n.thread
			r.addThread(n.thread, n.data(), 0)
		}
	}
	r.putCrashedFirst()
}
