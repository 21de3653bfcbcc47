package elfcore

import (
	"cmp"
	"debug/elf"
	"slices"

	"corestack/internal/core"
	"corestack/internal/format/elfraw"
)

// The notes that Solaris has and Linux lacks, under the same owner.
const (
	solarisPlatform  elf.NType = 5
	solarisWindows   elf.NType = 7
	solarisStatus    elf.NType = 10
	solarisInfo      elf.NType = 13
	solarisLWPStatus elf.NType = 16
)

func isSolaris(n note) bool {
	return n.owner == "CORE" && slices.Contains([]elf.NType{solarisPlatform, solarisStatus, solarisInfo, solarisLWPStatus}, n.kind)
}

// lwpLayout gives the offsets in one style of a thread's note.
type lwpLayout struct {
	kind                           elf.NType
	id, signal, siginfo, registers uint64
}

// readSolaris reads a core that lists its threads twice, in old notes and then in new ones. Either list may be absent or cut.
func (r *reader) readSolaris(notes []note) {
	const linkerData auxKey = 2016
	r.Bottoms = []string{"_lwp_start"}
	r.Process.LoaderPath = map[int]string{4: "/lib/ld.so.1", 8: "/lib/64/ld.so.1"}[r.Arch.WordSize]
	old := lwpLayout{kind: elf.NT_PRSTATUS, id: r.byClass(308, 520), signal: r.byClass(136, 264), siginfo: 8, registers: r.byClass(356, 600)}
	current := lwpLayout{kind: solarisLWPStatus, id: 4, signal: 12, siginfo: 16, registers: r.byClass(344, 544)}
	counts := map[elf.NType]int{}
	for _, n := range notes {
		// Bystanders show SIGKILL. The culprit is the first in the old notes, and ends the process's status in the new.
		switch counts[n.kind]++; {
		case counts[n.kind] > 1:
		case n.kind == old.kind:
			r.crashed = r.Arch.UintAt(n.data(), old.id, 4)
			r.Process.PID = r.Arch.UintAt(n.data(), r.byClass(216, 360), 4)
		case n.kind == solarisStatus:
			r.crashed = cmp.Or(r.crashed, r.Arch.UintAt(n.data(), r.byClass(336, 384)+current.id, 4))
			r.Process.PID = r.Arch.UintAt(n.data(), 8, 4)
		case n.kind == elf.NT_PRPSINFO:
			r.solarisNames(n, r.byClass(84, 120))
		case n.kind == solarisInfo:
			r.solarisNames(n, r.byClass(88, 136))
		case n.kind == noteAuxv:
			r.Process.LinkerData = r.auxv(n.data(), 4, auxSunPath)[linkerData]
		}
	}
	if counts[old.kind] > counts[current.kind] {
		current = old
	}
	r.solarisThreads(notes, current)
	r.SymbolTables = r.symbolTables()
}

func (r *reader) solarisNames(n note, at uint64) {
	const nameSize, commandSize = 16, 80
	r.Process.StartedAs = cmp.Or(r.Process.StartedAs, text(n.data(), at, nameSize))
	r.readCommand(n, at+nameSize, commandSize)
}

func (r *reader) solarisThreads(notes []note, layout lwpLayout) {
	var thread *core.Thread // the one that the notes now belong to
	var culprit []byte
	for _, n := range notes {
		switch {
		case n.kind == layout.kind:
			data := n.data()
			if thread = r.addThread(r.Arch.UintAt(data, layout.id, 4), data, layout.registers); thread != nil && (culprit == nil || thread.ID == r.crashed) {
				culprit = data
			}
		case n.kind == elf.NT_PRSTATUS, n.kind == solarisLWPStatus:
			thread = nil
		case n.kind == solarisWindows && thread != nil && r.Arch.Window != nil:
			thread.Unspilled = r.Arch.UnspilledWindows(r.wordsOf(n.data()), 0)
			// The kernel took the thread's own window from the stack, where it is not.
			for _, window := range thread.Unspilled {
				if window.Start == r.Arch.StackAddress(thread.Regs.Value[r.Arch.SP]) {
					r.Arch.Window.Fill(r.wordsOf(window.Data), 0, &thread.Regs)
				}
			}
		}
	}
	r.putCrashedFirst()
	r.Signal.Name = r.Signals.Name(r.Arch.UintAt(culprit, layout.signal, 2))
	const siginfoSize, codeAt = 24, 4
	r.readSiginfo(elfraw.Slice(culprit, layout.siginfo, siginfoSize), codeAt, r.byClass(12, 16))
}

// symbolTables lists the core's own sections of symbols. Each has its module's load address.
func (r *reader) symbolTables() map[uint64]core.SymbolTable {
	const maxSymbolTable = 256 << 20
	file, size := r.segments.file, r.header.SectionSize()
	headers, err := file.Available(r.header.SectionsAt, r.header.SectionCount*size)
	if err != nil {
		return nil
	}
	contents := func(section elf.SectionHeader) []byte {
		if section.Size > min(maxSymbolTable, file.Size-min(section.Offset, file.Size)) {
			return nil
		}
		if data, err := file.Available(section.Offset, section.Size); err == nil {
			return data
		}
		return nil
	}
	tables := map[uint64]core.SymbolTable{}
	for raw := range slices.Chunk(headers, int(size)) {
		if section := r.header.Section(raw); section.Type == elf.SHT_SYMTAB {
			tables[section.Addr] = func() (symbols, names []byte) {
				return contents(section), contents(r.header.Section(elfraw.Slice(headers, uint64(section.Link)*size, size)))
			}
		}
	}
	return tables
}
