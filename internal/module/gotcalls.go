package module

import (
	"corestack/internal/arch"
	"corestack/internal/format/elfraw"
	"corestack/internal/format/object"
	"corestack/internal/memory"
)

// gotCalls finds where a file's calls go, on a CPU that loads their targets from the GOT in earlier instructions.
type gotCalls struct {
	object.OrderedGOT
	// readers are by the start of the piece of code that each serves.
	readers map[uint64]arch.GOTReader
}

// ResolveTransfer gives the indirect call or jump at addr its target, if the file fixes that, or else the slot that it is loaded from.
func (s *Set) ResolveTransfer(addr uint64, inst *arch.Inst) {
	isIndirect := inst.Flow == arch.JumpIndirect || inst.Flow == arch.Call && !inst.Direct
	if !isIndirect || s.CPU().NewGOTReader == nil {
		return
	}
	m := s.withFile(addr)
	if m == nil || m.forced {
		return
	}
	// A stub enters the dynamic linker by a call that never returns to it.
	if inst.Flow == arch.Call && m.file.InPLT(addr-m.bias) {
		inst.Flow = arch.JumpIndirect
		return
	}
	entry, isFound := m.gotEntryAt(addr - m.bias)
	if !isFound {
		return
	}
	slot := m.got.Start + entry.Offset
	stored, isFixed := m.got.Fixed(slot)
	target := (stored + uint64(entry.Addend)) & m.file.WordMask()
	switch {
	case isFixed && m.file.IsCode(target) && inst.Flow == arch.Call:
		inst.Transfer(arch.Call, target+m.bias)
	case isFixed && m.file.IsCode(target):
		inst.Transfer(arch.Jump, target+m.bias)
	case !isFixed && entry.Addend == 0:
		inst.Slot = slot + m.bias
	}
}

// gotEntryAt returns the entry that the transfer at an address in the file goes through.
func (m *Module) gotEntryAt(addr uint64) (arch.GOTEntry, bool) {
	// A reader serves one piece, and sees all the code that can branch into it.
	const pieceSize, longestBranch = 128 << 10, 128 << 10
	if m.got == nil {
		m.got = &gotCalls{OrderedGOT: m.file.OrderedGOT(), readers: map[uint64]arch.GOTReader{}}
	}
	if !m.got.IsOnly {
		return arch.GOTEntry{}, false
	}
	text := m.file.Text(addr)
	piece := max(text.Start, addr-addr%pieceSize)
	read := m.got.readers[piece]
	if read == nil {
		start := max(text.Start, piece-min(piece, longestBranch))
		code := elfraw.Slice(text.From(start), 0, piece-start+pieceSize+longestBranch)
		read = m.set.CPU().NewGOTReader(memory.Block{Start: start, Data: code})
		m.got.readers[piece] = read
	}
	return read(addr)
}
