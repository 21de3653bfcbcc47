package libc

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/lang"
	"corestack/internal/memory"
)

// glibc describes each thread in a struct pthread, which lies at the top of the stack that it was given. The fields'
// offsets differ by CPU and by release, so a descriptor is told by these, which have kept their order in nptl/descr.h:
//
//	list_t list; pid_t tid; ... void *stackblock; size_t stackblock_size; size_t guardsize;

const (
	// maxDescriptorSize is above that of every CPU.
	maxDescriptorSize = 2560
	minStackSize      = 16 << 10 // PTHREAD_STACK_MIN
	// maxSearched bounds the memory that is searched for descriptors in one dump. It is all that a 32-bit process can have.
	maxSearched = 4 << 30
	// maxStackInUse is how far above a stack pointer its descriptor is looked for.
	maxStackInUse = 64 << 20
	// maxLookalikes bounds the nodes of other lists that are examined because a thread's id follows them.
	maxLookalikes = 16 << 10
)

// stackFinder says which memory is whose stack.
type stackFinder struct {
	*lang.Process
	// unnoted reads what may be the program's own data, which a bundle is not to keep. It is nil until the first question.
	unnoted *memory.Words
	// stacks are those that have been found, by thread id.
	stacks map[uint64]core.Mapping
	// starts are those of all stacks, in order, once all memory has been searched.
	starts         []uint64
	isThread       map[uint64]bool
	hasSearchedAll bool
	searched       uint64 // bytes
	lookalikes     int
}

// stackOf is lang.Runtime.StackOf.
func (f *stackFinder) stackOf(thread *core.Thread) (core.Mapping, bool) {
	if f.Dump.OS != arch.Linux {
		return core.Mapping{}, false
	}
	if f.unnoted == nil {
		f.prepare()
	}
	if sp, hasSP := thread.Regs.Get(f.CPU.SP); hasSP {
		f.searchAbove(f.CPU.StackAddress(sp), thread.ID)
		stack, isFound := f.stacks[thread.ID]
		return stack, isFound
	}
	f.searchAll()
	stack, isFound := f.stacks[thread.ID]
	// The descriptor comes first, since a process that a thread has forked runs on that thread's stack.
	if !isFound && thread.ID == f.Dump.Process.PID {
		stack, isFound = f.initialStack()
	}
	return f.belowOthers(stack), isFound
}

// belowOthers ends a stack where another thread's starts. That one is then a variable of a function whose callees lie below it.
func (f *stackFinder) belowOthers(stack core.Mapping) core.Mapping {
	if next, _ := slices.BinarySearch(f.starts, stack.Start+1); next < len(f.starts) {
		stack.End = min(stack.End, f.starts[next])
	}
	return stack
}

func (f *stackFinder) prepare() {
	f.unnoted = &memory.Words{Layout: f.CPU.Layout, Reader: f.Dump.Unnoted()}
	f.stacks = map[uint64]core.Mapping{}
	f.isThread = map[uint64]bool{}
	for i := range f.Dump.Threads {
		f.isThread[f.Dump.Threads[i].ID] = true
	}
}

// initialStack returns the stack that the kernel made. On m68k, whose dumps alone lack stack pointers, that is the highest writable memory.
func (f *stackFinder) initialStack() (stack core.Mapping, ok bool) {
	for _, mapping := range slices.Backward(f.Dump.Mappings) {
		switch {
		case !mapping.IsWritable():
		case !ok:
			stack, ok = mapping, true
		case mapping.End == stack.Start: // mlock or madvise has split it
			stack.Start = mapping.Start
		}
	}
	return stack, ok
}

// searchAbove looks for one thread's descriptor, from its stack pointer up.
func (f *stackFinder) searchAbove(sp, id uint64) {
	hasFound := func() bool { return f.stacks[id].End != 0 }
	if run, ok := f.Dump.Mappings.WritableRun(sp); ok && !hasFound() {
		f.search(core.Mapping{Start: sp, End: min(run.End, sp+maxStackInUse)}, hasFound)
	}
}

// searchAll looks through all writable memory, since a program can put a stack anywhere.
func (f *stackFinder) searchAll() {
	if f.hasSearchedAll {
		return
	}
	f.hasSearchedAll = true
	hasFoundAll := func() bool { return len(f.stacks) == len(f.isThread) }
	// The stacks that glibc makes lie above the heap, and so are found before any limit is met there.
	for _, mapping := range slices.Backward(f.Dump.Mappings) {
		if mapping.IsWritable() {
			f.search(mapping, hasFoundAll)
		}
	}
	for _, stack := range f.stacks {
		f.starts = append(f.starts, stack.Start)
	}
	slices.Sort(f.starts)
}

// search notes the descriptors in a span, until it is done.
func (f *stackFinder) search(span core.Mapping, isDone func() bool) {
	const tidSize = 4
	span.Start -= span.Start % tidSize
	span.End = min(span.End, span.Start+maxSearched-f.searched)
	reached := span.End
	for page := range f.Dump.Survey(span) {
		for offset := 0; offset+tidSize <= len(page.Data); offset += tidSize {
			id := uint64(f.CPU.Order.Uint32(page.Data[offset:]))
			// This spares most words the look-up.
			mayBeID := id != 0 && id <= maxThreadID
			if mayBeID && f.isThread[id] && f.stacks[id].End == 0 {
				f.noteDescriptor(id, page.Start+uint64(offset))
			}
		}
		if isDone() {
			reached = page.Start
			break
		}
	}
	f.searched += reached - span.Start
}

// noteDescriptor is given the place of a word that equals a thread's id.
func (f *stackFinder) noteDescriptor(id, tidAt uint64) {
	const nodeWords = 2
	node := tidAt - uint64(nodeWords*f.CPU.WordSize)
	if f.lookalikes == maxLookalikes || !isLinkedBothWays(f.unnoted, node) {
		return
	}
	if _, ok := f.stackOfDescriptor(f.unnoted, tidAt); !ok {
		f.lookalikes++
		return
	}
	// It is all read again, so that a bundle keeps it.
	if stack, ok := f.stackOfDescriptor(f.Words, tidAt); ok && isLinkedBothWays(f.Words, node) {
		f.stacks[id] = stack
	}
}

// stackOfDescriptor returns the stack, with its guard, that a descriptor records in the fields after its tid.
func (f *stackFinder) stackOfDescriptor(words *memory.Words, tidAt uint64) (core.Mapping, bool) {
	for field := tidAt; field < tidAt+maxDescriptorSize; field += f.PointerAlign() {
		start := words.Field(field, 0)
		size := words.Field(field, 1)
		guard := words.Field(field, 2)
		stack := core.Mapping{Start: start, End: start + size}
		if size < minStackSize || guard >= size || !stack.Contains(tidAt) {
			continue
		}
		bottom, _ := f.Dump.Mappings.At(start + guard)
		top, _ := f.Dump.Mappings.At(stack.End - 1)
		if bottom.IsWritable() && top.IsWritable() {
			return stack, true
		}
	}
	return core.Mapping{}, false
}

// isLinkedBothWays reports whether node is that of a doubly linked list: its neighbours point back at it.
func isLinkedBothWays(words *memory.Words, node uint64) bool {
	const next, previous = 0, 1
	after := words.Field(node, next)
	before := words.Field(node, previous)
	return words.Field(after, previous) == node && words.Field(before, next) == node
}
