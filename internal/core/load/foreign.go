package load

import (
	"slices"

	"corestack/internal/core/unpack"
	"corestack/internal/memory"
)

// foreignDump names a kind of dump that corestack does not read, with the tool that does.
func foreignDump(head []byte) string {
	const vmcore = "a vmcore, the dump of a kernel and not of a process; open it with "
	starts := func(magics ...string) bool { return unpack.StartsWith(magics...)(head) }
	// hasWord tries both byte orders.
	hasWord := func(at, mask, value uint64) bool {
		return slices.ContainsFunc([]memory.Order{memory.LittleEndian, memory.BigEndian}, func(order memory.Order) bool {
			return memory.Layout{Order: order}.UintAt(head, at, 4)&mask == value
		})
	}
	const whole = 0xffffffff
	switch isMachO := hasWord(0, whole&^1, 0xfeedface); {
	case isMachO && hasWord(12, whole, 4):
		return "a Mach-O core, from macOS; open it with lldb"
	case isMachO:
		return "a Mach-O program, not a dump; for a core from macOS, use lldb"
	case starts("MDMP"):
		return "a Windows minidump, or Breakpad's; open it with WinDbg or minidump-stackwalk"
	case starts("PAGEDUMP", "PAGEDU64"):
		return "a dump of the Windows kernel; open it with WinDbg"
	case starts("KDUMP   ", "DISKDUMP", "makedumpfile"):
		return vmcore + "crash or drgn"
	case starts("minidump FreeBSD"):
		return vmcore + "kgdb"
	case hasWord(0, whole, 0xdefec8ed):
		return vmcore + "mdb"
	case hasWord(0, whole, 0x080456), // SunOS 4
		hasWord(0, 0xfc00ffff, 0o507),                        // the BSDs, with the machine in between
		hasWord(216, whole, 0o424) && hasWord(212, whole, 0): // Linux on i386
		return "an a.out core, from a system older than ELF; open it with a gdb of that time"
	}
	return ""
}
