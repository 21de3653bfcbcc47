package elfcore

import (
	"cmp"
	"slices"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/elfraw"
	"corestack/internal/memory"
	"corestack/internal/report"
)

// reader is what the systems' readers of notes share. Each puts the thread that dumped first.
type reader struct {
	*core.Dump
	header   elfraw.Header
	segments *segments
	port     arch.Port
	stack    *memory.Words
	// crashed is the thread that dumped, on the systems that do not list it first.
	crashed uint64
	// auxvNote is the auxiliary vector, and aboveAuxv an address on the stack that lies above the original of that.
	auxvNote  []byte
	aboveAuxv uint64
	// mayBeEmulated says that a Linux core has the few notes that qemu-user writes, and isReordered that its registers are in qemu's order.
	mayBeEmulated, isReordered bool
	// signalled counts the threads of a Linux core that have a signal.
	signalled int
}

func (r *reader) warn(warning report.Warning) { r.Warnings = report.AppendNew(r.Warnings, warning) }

// byClass chooses between the offsets in a 32-bit and a 64-bit structure.
func (r *reader) byClass(narrow, wide uint64) uint64 {
	if r.Arch.WordSize == 4 {
		return narrow
	}
	return wide
}

func text(data []byte, at, size uint64) string {
	return strings.TrimSpace(memory.Text(elfraw.Slice(data, at, size)))
}

// readCommand takes the start of the command line from a field of a note.
func (r *reader) readCommand(n note, at, size uint64) {
	r.Process.Command = strings.TrimRight(memory.Text(elfraw.Slice(n.data(), at, size)), " ")
	r.Process.CommandOffsets = append(r.Process.CommandOffsets, n.offset+at)
}

func (r *reader) wordsOf(data []byte) *memory.Words {
	return &memory.Words{Layout: r.Arch.Layout, Reader: memory.Block{Data: data}}
}

// addThread takes a thread's registers from a note. It returns nil if they are not all there, or if there are too many threads.
func (r *reader) addThread(id uint64, data []byte, registersAt uint64) *core.Thread {
	if len(r.Threads) >= core.MaxThreads && (id != r.crashed || len(r.Threads) > core.MaxThreads) {
		r.warn(core.TooManyThreads())
		return nil
	}
	thread := core.Thread{ID: id, PCLost: r.port.Thread.Regs == nil}
	if uint64(len(data)) < registersAt+uint64(r.port.Thread.Words()*r.Arch.WordSize) {
		r.warn(report.DamagedDump.Warn("a thread is left out: its note is too short for the registers of %s", r.Arch.Name))
		return nil
	}
	if !thread.PCLost {
		_ = r.port.Thread.Read(r.Arch, r.wordsOf(data), registersAt, r.stack, &thread.Context) // the length is checked
		thread.PC &= r.Arch.AddressMask
	}
	r.Threads = append(r.Threads, thread)
	return &r.Threads[len(r.Threads)-1]
}

func (r *reader) putCrashedFirst() {
	core.PutFirst(r.Threads, slices.IndexFunc(r.Threads, func(t core.Thread) bool { return t.ID == r.crashed }))
}

// auxKey is the type of an entry in the auxiliary vector. Beyond the first few, each system has its own.
type auxKey uint64

const (
	auxEnd    auxKey = 0
	auxLoader auxKey = 7
	auxEntry  auxKey = 9
	// auxSunPath is the executed path on Solaris and NetBSD.
	auxSunPath auxKey = 2014
)

// auxv reads the entries that every system has, and returns them all. The rest of a key's word may be junk.
func (r *reader) auxv(data []byte, keySize int, pathKey auxKey) map[auxKey]uint64 {
	values := map[auxKey]uint64{}
	for c := r.Arch.Cursor(data); ; {
		key := auxKey(c.Uint(keySize))
		c.Skip(uint64(r.Arch.WordSize - keySize))
		if key == auxEnd {
			break
		}
		values[key] = c.Address()
	}
	r.auxvNote = data
	r.aboveAuxv = values[pathKey]
	r.Process.Loader, r.Process.Entry = values[auxLoader], values[auxEntry]&r.Arch.AddressMask
	r.Process.StartedAs = cmp.Or(memory.Path(r.Memory, values[pathKey]), r.Process.StartedAs)
	return values
}
