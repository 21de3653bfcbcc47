package elfcore

import (
	"cmp"
	"debug/elf"

	"corestack/internal/core"
	"corestack/internal/format/elfraw"
)

func isFreeBSD(n note) bool { return n.owner == "FreeBSD" }

func (r *reader) readFreeBSD(notes []note) {
	// These four open with the size of their structure.
	const process, memoryMap, auxv, lwpInfo elf.NType = 8, 10, 16, 17
	const executedPath auxKey = 15
	r.OmitsCode, r.OffsetsUnknown, r.Bottoms = true, true, []string{"thread_start"}
	for _, n := range notes {
		if !isFreeBSD(n) {
			continue
		}
		switch n.kind {
		case elf.NT_PRSTATUS:
			data := n.data()
			if r.addThread(r.Arch.UintAt(data, r.byClass(24, 40), 4), data, r.byClass(28, 48)) != nil && len(r.Threads) == 1 {
				r.Signal.Name = r.Signals.Name(r.Arch.UintAt(data, r.byClass(20, 36), 4))
			}
		case elf.NT_PRPSINFO:
			const nameSize, commandSize = 17, 81
			data, at := n.data(), r.byClass(8, 16)
			r.Process.StartedAs = cmp.Or(r.Process.StartedAs, text(data, at, nameSize))
			r.readCommand(n, at+nameSize, commandSize)
		case lwpInfo:
			const siginfoSize, codeAt, addressAt = 32, 8, 24
			if len(r.Threads) == 1 {
				r.readSiginfo(elfraw.Slice(n.data(), r.byClass(48, 52), siginfoSize), codeAt, addressAt)
			}
		case process:
			r.Process.PID = r.Arch.UintAt(n.data(), r.byClass(44, 76), 4)
		case memoryMap:
			r.freeBSDMap(elfraw.Slice(n.data(), 4, n.size))
		case auxv:
			r.auxv(elfraw.Slice(n.data(), 4, n.size), r.Arch.WordSize, executedPath)
		}
	}
}

// freeBSDMap adds the mappings that have no segment, and lists each file once: its offsets are often all zero.
func (r *reader) freeBSDMap(data []byte) {
	const startAt, endAt, protectionAt, pathAt = 8, 16, 56, 136
	var undumped core.Mappings
	for {
		size := r.Arch.UintAt(data, 0, 4)
		if size < pathAt || size > uint64(len(data)) {
			break
		}
		m := core.Mapping{Start: r.Arch.UintAt(data, startAt, 8), End: r.Arch.UintAt(data, endAt, 8)}
		for i, flag := range []elf.ProgFlag{elf.PF_R, elf.PF_W, elf.PF_X} {
			m.Permissions |= flag * elf.ProgFlag(r.Arch.UintAt(data, protectionAt, 4)>>i&1)
		}
		if _, dumped := r.Mappings.At(m.Start); !dumped {
			undumped = append(undumped, m)
		}
		switch path, last := text(data, pathAt, size-pathAt), len(r.Files)-1; {
		case path == "" || last >= 0 && m.Start < r.Files[last].End:
		case last >= 0 && r.Files[last].Path == path:
			r.Files[last].End = m.End
		default:
			r.Files = append(r.Files, core.FileMapping{Start: m.Start, End: m.End, Path: path})
		}
		data, r.OmitsCode = data[size:], false
	}
	r.segments.addUndumped(undumped)
	r.Mappings = r.segments.whole()
}
