package libc

import (
	"corestack/internal/lang"
	"corestack/internal/report"
)

// glibc keeps a descriptor for each thread, its struct pthread. The layout differs by CPU and release, but these fields have
// always followed each other: two links of a list of descriptors, the thread's id, and the head of its list of robust mutexes.

// asJoin recognizes a wait for the kernel to clear a word of a descriptor, which it does when that thread ends.
func (w *waits) asJoin(f *futex) (report.Wait, bool) {
	// Since glibc 2.43 the word is not the id but joinstate, which is one of these two, and lies about 110 words further on.
	const exiting, joinable, maxWordsToState = 1, 2, 128
	if f.isPrivate || f.isPI() || !f.isUnchanged() {
		return report.Wait{}, false
	}
	id, isThread := w.threads.idAt(f.address)
	if !isThread && (f.expected == exiting || f.expected == joinable) {
		id, isThread = w.threads.firstID(f.address-maxWordsToState*uint64(w.CPU.WordSize), f.address)
	}
	if !isThread {
		return report.Wait{}, false
	}
	wait := report.Wait{What: report.Join}
	if joined, exists := w.threads.find(id); exists && joined != f.thread {
		wait.Owner = w.Dump.Threads[joined].ReportID()
	}
	return wait, true
}

// threadTable finds the dump's threads by the ids that glibc knows them by. Those are the dump's own, unless gcore
// ran in another PID namespace, or qemu-user left them out.
type threadTable struct {
	*lang.Process
	// indexes is filled when it is first needed. It has noThread for an id that two threads claim.
	indexes map[uint32]int
}

const noThread = -1

func newThreadTable(process *lang.Process) *threadTable { return &threadTable{Process: process} }

// find returns the index of the thread that has an id.
func (t *threadTable) find(id uint32) (int, bool) {
	if t.indexes == nil {
		t.fill()
	}
	index, exists := t.indexes[id]
	return index, exists && index != noThread
}

func (t *threadTable) fill() {
	t.indexBy(func(index int) (uint32, bool) { return uint32(t.Dump.Threads[index].ID), true })
	if !t.hasOwnIDs() {
		t.indexBy(t.idOnStack)
	}
}

func (t *threadTable) indexBy(idOf func(index int) (uint32, bool)) {
	t.indexes = make(map[uint32]int, len(t.Dump.Threads))
	for index := range t.Dump.Threads {
		id, isKnown := idOf(index)
		if !isKnown {
			continue
		}
		if _, isClaimed := t.indexes[id]; isClaimed {
			t.indexes[id] = noThread
		} else {
			t.indexes[id] = index
		}
	}
}

// hasOwnIDs reports whether the dump's ids are glibc's. One descriptor that agrees settles it, and so do a few with unknown ids.
func (t *threadTable) hasOwnIDs() bool {
	const maxTried = 8
	count := len(t.Dump.Threads)
	hasUnknownID := false
	// qemu-user gets the first thread's id right in every release.
	for index := count - 1; index >= max(1, count-maxTried); index-- {
		id, isFound := t.idOnStack(index)
		claimant, isListed := t.indexes[id]
		if isFound && isListed && claimant == index {
			return true
		}
		// A thread that runs on a coroutine's stack can have another's descriptor above it.
		hasUnknownID = hasUnknownID || isFound && !isListed
	}
	return !hasUnknownID
}

// idOnStack returns the id in the descriptor at the top of a thread's stack.
func (t *threadTable) idOnStack(index int) (uint32, bool) {
	// How far above its stack pointer one thread's descriptor is looked for, and all threads' together.
	const maxEach, maxAll = 256 << 10, 1 << 30
	pointer, hasSP := t.Dump.Threads[index].Regs.Get(t.CPU.SP)
	sp := t.CPU.StackAddress(pointer)
	stack, isStack := t.Dump.Mappings.At(sp)
	if !hasSP || !isStack {
		return 0, false
	}
	// The main thread's descriptor lies elsewhere. qemu-user, which shares the process's namespace, records its id.
	if arguments := t.Dump.Process.Arguments; len(arguments) > 0 && stack.Contains(arguments[0].Start) {
		return uint32(t.Dump.Process.PID), t.Dump.OmitsSiginfo
	}
	reach := min(maxEach, maxAll/uint64(len(t.Dump.Threads)))
	return t.firstID(sp, min(stack.End, sp+reach))
}

// idInDescriptor returns the id in the descriptor that starts at addr.
func (t *threadTable) idInDescriptor(addr uint64) (uint32, bool) {
	// Only the header comes before the links. It is largest on x86-64, at 704 bytes.
	const maxHeader = 1 << 10
	return t.firstID(addr, addr+maxHeader)
}

// robustOffset is what the head of a robust list holds in its second word: the distance from a mutex's link back to its start.
func (t *threadTable) robustOffset() uint64 {
	distance := uint64(32)
	if t.CPU.WordSize == 4 {
		distance = 20
	}
	return -distance & t.CPU.WordMask()
}

// wordsToRobustOffset are the distances from an id to that word. An older 32-bit descriptor has the process's id between them.
func (t *threadTable) wordsToRobustOffset() []uint64 {
	if t.CPU.WordSize == 4 {
		return []uint64{2, 3}
	}
	return []uint64{3}
}

// firstID returns the id in the first descriptor that has its robust list between two addresses.
func (t *threadTable) firstID(start, end uint64) (uint32, bool) {
	var chunk [512]byte
	word := uint64(t.CPU.WordSize)
	robustOffset := t.robustOffset()
	for at := start &^ (word - 1); at < end; {
		// No chunk crosses a page, since the next one may be missing.
		data := chunk[:uint64(len(chunk))-at%uint64(len(chunk))]
		if t.Dump.Memory.Read(data, at) != nil {
			return 0, false
		}
		for ; len(data) > 0 && at < end; at += word {
			isCandidate := t.CPU.Word(data, 0) == robustOffset
			data = data[word:]
			if !isCandidate {
				continue
			}
			for _, words := range t.wordsToRobustOffset() {
				if id, ok := t.idAt(at - words*word); ok {
					return id, true
				}
			}
		}
	}
	return 0, false
}

// idAt returns the word at addr, if it is the id in a descriptor.
func (t *threadTable) idAt(addr uint64) (uint32, bool) {
	const nextLink, previousLink = 0, 1
	links := addr - 2*uint64(t.CPU.WordSize)
	next := t.Words.Field(links, nextLink)
	if t.Words.Field(next, previousLink) != links {
		return 0, false
	}
	id := t.Int32At(addr)
	for _, words := range t.wordsToRobustOffset() {
		if t.Words.Field(addr, int(words)) == t.robustOffset() {
			return uint32(id), id > 0 && id < maxThreadID
		}
	}
	return 0, false
}
