package elfcore

import (
	"debug/elf"
)

func isOpenBSD(n note) bool { return n.owner == "OpenBSD" }

func (r *reader) readOpenBSD(notes []note) {
	const processInfo, auxv, registers, windowCookie elf.NType = 10, 11, 20, 23
	r.OmitsCode, r.Bottoms = true, []string{"___start", "__tfork_thread"}
	for _, n := range notes {
		switch {
		case !isOpenBSD(n):
		case n.kind == processInfo:
			const codeAt = 12
			data := n.data()
			r.Signal.Name = r.Signals.Name(r.Arch.UintAt(data, 8, 4))
			r.noteCode(r.int32At(data, codeAt))
			r.Process.PID, r.Process.StartedAs = r.Arch.UintAt(data, 32, 4), text(data, 72, 32)
		case n.kind == auxv:
			r.auxv(n.data(), 4, auxEnd)
		case n.kind == registers:
			r.addThread(n.thread, n.data(), 0)
		case n.kind == windowCookie && r.Arch.Window != nil:
			r.Arch = new(*r.Arch)
			r.Arch.Window = new(*r.Arch.Window)
			r.Arch.Window.Cookie = r.Arch.UintAt(n.data(), 0, r.Arch.WordSize)
		}
	}
}
