package libc

import (
	"errors"

	"corestack/internal/core"
	"corestack/internal/lang"
	"corestack/internal/module"
)

// Each module with thread-local variables has a number. A thread's descriptor points at a vector, its DTV, which has the address of
// that thread's block for each number. Going by the descriptors needs no thread pointer, which the cores of Arm and m68k lack.

var (
	errNoThreadDB   = errors.New("it is thread-local, and no file at hand says where glibc keeps those")
	errNoDescriptor = errors.New("it is thread-local, and glibc's list of threads does not lead to this one")
	errNotLoaded    = errors.New("it is thread-local, and glibc's list of modules does not lead to its own")
	errNotUsed      = errors.New("this thread has not used it yet")
)

type threadLocals struct {
	*lang.Process
	threads *threadTable
	// The rest are read at the first question.
	db          *threadDB
	descriptors map[*core.Thread]uint64
	slots       map[*module.Module]tlsSlot
	first       tlsSlot
}

const firstNumber = 1

// tlsSlot is a module's entry in the dynamic linker's table.
type tlsSlot struct {
	number, linkMap uint64
	// generation is the one that a DTV must have reached to know of the module.
	generation uint64
}

// block is lang.Runtime.ThreadLocalBlock.
func (t *threadLocals) block(thread *core.Thread, m *module.Module) (uint64, error) {
	if t.db == nil {
		t.db = newThreadDB(t.Process)
		t.findDescriptors()
		t.findSlots()
	}
	descriptor, isListed := t.descriptors[thread]
	switch {
	case len(t.descriptors) == 0:
		return t.onlyBlock(m)
	case !isListed:
		return 0, errNoDescriptor
	}
	vector := t.db.read(descriptor, "pthread_dtvp")
	// The program has the first number, and its block is there from a thread's start.
	if m.IsMain {
		return t.blockIn(vector, tlsSlot{number: firstNumber})
	}
	slot, isLoaded := t.slots[m]
	if !isLoaded {
		return 0, errNotLoaded
	}
	if block, err := t.blockIn(vector, slot); err == nil {
		return block, nil
	}
	return t.staticBlock(descriptor, vector, slot)
}

func (t *threadLocals) blockIn(vector uint64, slot tlsSlot) (uint64, error) {
	unallocated := t.CPU.WordMask() // TLS_DTV_UNALLOCATED
	generation := t.db.read(t.db.element(vector, "dtv_dtv", 0), "dtv_t_counter")
	block := t.db.read(t.db.element(vector, "dtv_dtv", slot.number), "dtv_t_pointer_val")
	switch {
	case generation < slot.generation, block == unallocated:
		return 0, errNotUsed
	case block == 0:
		return 0, errNoDescriptor
	}
	return block, nil
}

// staticBlock is for a module that dlopen has given a place beside each descriptor, which a thread uses without its DTV.
// The places count down from the descriptor on some CPUs, and up on others. Where the first module's lies shows which.
func (t *threadLocals) staticBlock(descriptor, vector uint64, slot tlsSlot) (uint64, error) {
	const maxStaticSize = 1 << 30
	offset := t.db.read(slot.linkMap, "link_map_l_tls_offset")
	firstBlock, err := t.blockIn(vector, t.first)
	// Zero and the highest numbers say that there is no such place.
	if offset == 0 || offset > maxStaticSize || t.first.linkMap == 0 || err != nil {
		return 0, errNotUsed
	}
	distance := offset - t.db.read(t.first.linkMap, "link_map_l_tls_offset")
	if firstBlock < descriptor {
		return firstBlock - distance, nil
	}
	return firstBlock + distance, nil
}

// onlyBlock is for a static program that makes no threads, and so has no layouts for a debugger. Its one DTV has a symbol.
func (t *threadLocals) onlyBlock(m *module.Module) (uint64, error) {
	// Each entry has two words. The length and the generation come first.
	const firstBlockWord = 2 * 2
	vector, isStatic := m.Variable("_dl_static_dtv")
	block := t.Words.Field(vector, firstBlockWord)
	if !isStatic || block == 0 || len(t.Dump.Threads) > 1 {
		return 0, errNoThreadDB
	}
	return block, nil
}

func (t *threadLocals) findDescriptors() {
	t.descriptors = map[*core.Thread]uint64{}
	listOffset := t.db.field("pthread_list").offset
	for _, head := range t.db.threadLists() {
		node := t.db.read(head, "list_t_next")
		for count := 0; node != head && node != 0 && count < core.MaxThreads; count++ {
			descriptor := node - listOffset
			id := uint32(t.db.read(descriptor, "pthread_tid"))
			if index, exists := t.threads.find(id); exists {
				t.descriptors[&t.Dump.Threads[index]] = descriptor
			}
			node = t.db.read(node, "list_t_next")
		}
	}
}

// findSlots reads the table, which is a chain of arrays.
func (t *threadLocals) findSlots() {
	const maxModules = 10_000
	const dynamicWord = 2 // l_ld, in the public part of struct link_map
	t.slots = map[*module.Module]tlsSlot{}
	number := uint64(0)
	for part := t.db.slotTable(); part != 0 && number < maxModules; part = t.db.read(part, "dtv_slotinfo_list_next") {
		length := max(1, t.db.read(part, "dtv_slotinfo_list_len"))
		for i := uint64(0); i < length && number < maxModules; i++ {
			entry := t.db.element(part, "dtv_slotinfo_list_slotinfo", i)
			slot := tlsSlot{number: number, linkMap: t.db.read(entry, "dtv_slotinfo_map"), generation: t.db.read(entry, "dtv_slotinfo_gen")}
			if m := t.Modules.At(t.Words.Field(slot.linkMap, dynamicWord)); m != nil && slot.linkMap != 0 {
				t.slots[m] = slot
			}
			if number == firstNumber {
				t.first = slot
			}
			number++
		}
	}
}
