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
	var process []byte
	for _, n := range notes {
		switch {
		case !isNetBSD(n):
		case n.kind == processInfo && n.thread == 0:
			data := n.data()
			process = data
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
	r.netBSDOrigin(process)
}

// netBSDOrigin reads where the signal came from. The code is often SI_NOINFO, which says nothing.
func (r *reader) netBSDOrigin(process []byte) {
	const codeAt, sizeWithThread = 12, 160
	// Before NetBSD 8, which added the auxiliary vector, the code's place held the number of the CPU's trap.
	if r.auxvNote == nil || len(process) < sizeWithThread {
		return
	}
	// A fault strikes one thread, and kill the whole process. So zero, which is kill's code, fits only the latter.
	isToProcess := r.crashed == 0
	if code := r.int32At(process, codeAt); code != 0 || isToProcess {
		r.noteCode(code)
	}
	if isToProcess && r.Signal.Name != "" && r.Signal.Code == "" {
		r.Signal.Sent = true
	}
}
