package libc

import (
	"debug/elf"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/lang"
)

// glibc describes each thread in a struct pthread, which lies at the top of the stack that it was given. The fields'
// offsets differ by CPU and by release, so a descriptor is told by these, which have kept their order in nptl/descr.h:
//
//	list_t list; pid_t tid; ... void *stackblock; size_t stackblock_size; size_t guardsize;

const (
	// maxDescriptorSize is above that of every CPU.
	maxDescriptorSize = 2560
	// maxSearched bounds the memory that is searched for descriptors. It is all that a 32-bit process can have.
	maxSearched  = 4 << 30
	minStackSize = 16 << 10 // PTHREAD_STACK_MIN
	tidSize      = 4
)

// stackFinder says which memory is whose stack, without the threads' stack pointers.
type stackFinder struct {
	*lang.Process
	// stacks are by thread id. It is nil until the first question.
	stacks map[uint64]core.Mapping
}

// Stacks returns the part of the C library that gives threads their stacks. It answers for 32-bit Linux, since no other dump lacks stack pointers.
func Stacks(process *lang.Process) lang.Runtime {
	finder := &stackFinder{Process: process}
	return lang.Runtime{StackOf: finder.stackOf}
}

func (f *stackFinder) stackOf(thread *core.Thread) (core.Mapping, bool) {
	if f.Dump.OS != arch.Linux || f.CPU.WordSize != 4 {
		return core.Mapping{}, false
	}
	if f.stacks == nil {
		f.findDescriptors()
	}
	// The descriptor comes first, since a process that a thread has forked runs on that thread's stack.
	if stack, ok := f.stacks[thread.ID]; ok {
		return stack, true
	}
	if thread.ID == f.Dump.Process.PID {
		return f.initialStack()
	}
	return core.Mapping{}, false
}

// initialStack returns the stack that the kernel made. In a 32-bit process, that is the highest writable memory.
func (f *stackFinder) initialStack() (stack core.Mapping, ok bool) {
	// mlock or madvise may have split it.
	for _, mapping := range slices.Backward(f.Dump.Mappings) {
		switch {
		case !ok && isWritable(mapping):
			stack, ok = mapping, true
		case ok && mapping.End == stack.Start && isWritable(mapping):
			stack.Start = mapping.Start
		}
	}
	return stack, ok
}

func isWritable(mapping core.Mapping) bool { return mapping.Permissions&elf.PF_W != 0 }

// findDescriptors searches all writable memory for the threads' ids, since a program can put a stack anywhere.
func (f *stackFinder) findDescriptors() {
	f.stacks = map[uint64]core.Mapping{}
	isThread := map[uint64]bool{}
	for i := range f.Dump.Threads {
		isThread[f.Dump.Threads[i].ID] = true
	}
	left := uint64(maxSearched)
	for _, mapping := range f.Dump.Mappings {
		size := mapping.End - mapping.Start
		if isWritable(mapping) && size <= left {
			left -= size
			f.searchMapping(mapping, isThread)
		}
	}
}

func (f *stackFinder) searchMapping(mapping core.Mapping, isThread map[uint64]bool) {
	// Linux's ids end here, and most words are spared the look-up by that.
	const maxID = 4 << 20
	for page := range f.Dump.Survey(mapping) {
		for offset := 0; offset+tidSize <= len(page.Data); offset += tidSize {
			id := uint64(f.CPU.Order.Uint32(page.Data[offset:]))
			if id == 0 || id > maxID || !isThread[id] {
				continue
			}
			if stack, ok := f.stackOfDescriptor(page.Start + uint64(offset)); ok {
				f.stacks[id] = stack
			}
		}
	}
}

// stackOfDescriptor returns the stack of the descriptor whose tid is at tidAt, if there is such a descriptor.
func (f *stackFinder) stackOfDescriptor(tidAt uint64) (core.Mapping, bool) {
	const nodeWords = 2
	if !f.isOnList(tidAt - uint64(nodeWords*f.CPU.WordSize)) {
		return core.Mapping{}, false
	}
	for field := tidAt; field < tidAt+maxDescriptorSize; field += f.PointerAlign() {
		block := f.Words.Field(field, 0)
		size := f.Words.Field(field, 1)
		guard := f.Words.Field(field, 2)
		stack := core.Mapping{Start: block + guard, End: block + size}
		if size < minStackSize || guard >= size || !stack.Contains(tidAt) {
			continue
		}
		bottom, _ := f.Dump.Mappings.At(stack.Start)
		top, _ := f.Dump.Mappings.At(stack.End - 1)
		if isWritable(bottom) && isWritable(top) {
			return stack, true
		}
	}
	return core.Mapping{}, false
}

// isOnList reports whether node is that of a doubly linked list: its neighbours point back at it.
func (f *stackFinder) isOnList(node uint64) bool {
	const next, previous = 0, 1
	follow := f.Words.Field
	return follow(follow(node, next), previous) == node && follow(follow(node, previous), next) == node
}
