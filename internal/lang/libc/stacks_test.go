package libc_test

import (
	"testing"

	"corestack/internal/core"
	"corestack/internal/lang"
	"corestack/internal/lang/libc"
	"corestack/tools/langtest"
)

// Two stacks of the least size share the one mapping, which starts with the heap.
const (
	stackSize  = 16 << 10
	upperStack = langtest.StackAt
	lowerStack = upperStack - stackSize
)

// putDescriptor writes the parts of a struct pthread that tell it, at the top of a stack. It is alone on its list.
func putDescriptor(p *langtest.Process, stack, id uint64) {
	node := stack + stackSize - 0x800
	head := p.Record(node, node)
	p.Put(node, head, head)
	p.PutInt(p.Word(node, 2), 4, id)
	p.Put(node+0x400, stack, stackSize, 0x1000)
}

func TestAStackIsFoundByItsThreadsID(t *testing.T) {
	langtest.ForEachCPU(t, func(t *testing.T, p *langtest.Process) {
		putDescriptor(p, lowerStack, 7)
		putDescriptor(p, upperStack, 8)
		// The program's own list has an id too, but no stack.
		own := p.Record(0, 0, 0)
		p.Put(own, own, own)
		p.PutInt(p.Word(own, 2), 4, 9)

		process := p.Open()
		process.Dump.Threads = []core.Thread{{ID: 7}, {ID: 8}, {ID: 9}}
		stackOf := libc.New(process).StackOf
		want := []core.Mapping{{Start: lowerStack, End: upperStack}, {Start: upperStack, End: upperStack + stackSize}, {}}
		for i, thread := range process.Dump.Threads {
			if got, ok := stackOf(&thread); got != want[i] || ok != (want[i].End != 0) {
				t.Errorf("thread %d: got %#x, %t; want %#x", thread.ID, got, ok, want[i])
			}
		}
	})
}

func TestARegionAmongMergedStacks(t *testing.T) {
	langtest.ForEachCPU(t, func(t *testing.T, p *langtest.Process) {
		putDescriptor(p, lowerStack, 7)
		putDescriptor(p, upperStack, 8)
		process := p.Open()
		process.Dump.Threads = []core.Thread{{ID: 8}, {ID: 7}}
		process.Dump.Threads[0].Regs.Set(p.CPU.SP, upperStack+0x2000)
		process.Dump.Threads[1].Regs.Set(p.CPU.SP, lowerStack+0x2000)
		runtimes := lang.NewRuntimes(libc.New(process))
		for addr, want := range map[uint64]string{
			lowerStack - 1: "writable memory",
			lowerStack:     "the stack of thread 7",
			upperStack - 1: "the stack of thread 7",
			upperStack:     "the stack of thread 8",
		} {
			if got := process.Region(runtimes, addr); got != want {
				t.Errorf("%#x: got %q, want %q", addr, got, want)
			}
		}
	})
}
