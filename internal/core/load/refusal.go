package load

import (
	"bytes"
	"cmp"
	"slices"

	"corestack/internal/core/unpack"
	"corestack/internal/memory"
	"corestack/internal/report"
)

// Refusal says why a file is no dump, if its first bytes tell.
func (f *File) Refusal() error {
	if err := f.refusal(); err != nil {
		return f.Failure(err)
	}
	return nil
}

func (f *File) refusal() error {
	has := func(offset int, magic string) bool {
		return offset <= len(f.head) && bytes.HasPrefix(f.head[offset:], []byte(magic))
	}
	// A transfer that converts to UTF-8 can put a byte order mark first, and one with RDWs keeps them.
	hasText := func(magic string) bool { return has(0, magic) || has(3, magic) || has(4, magic) }
	switch {
	case len(f.head) == 0:
		return report.NotADump.Fail("is empty; check `ulimit -c` and the free space where it was written, and dump again")
	case f.Kind == ELFProgram:
		return report.NotADump.Fail("is an executable or library, not a core; name the core too: corestack bt CORE EXE")
	case f.Kind == ZOSProgram:
		return report.NotADump.Fail("is a z/OS program object, not a dump; `corestack symbols` lists its functions, and `bt` needs the dump or the CEEDUMP")
	case f.Kind == Other && isTar(f.head):
		return cmp.Or(f.archiveRefusal(), report.NotADump.Fail("is a tar archive with no dump in it; name the dump"))
	case has(0, "\x03\xf0\x00"):
		return report.NotADump.Fail("is a z/OS GOFF object file, not a dump or a bound program; name the dump or the CEEDUMP")
	case hasText("DR2 ") || hasText("DR1 "):
		return report.Damaged.Fail("is a z/OS dump that was transferred in text mode, which destroys it; transfer it again in binary mode")
	case has(2, "INMR01") || hasText("INMR01"):
		return report.Damaged.Fail("is an XMIT file that was transferred in text mode, which destroys it; transfer it again in binary mode")
	case has(0, "\x01\x89\x69\xa5") || has(0, "\x07\x89\x69\xa5"):
		return report.Unsupported.Fail("was tersed on a workstation; unpack it with that program, or pack it on z/OS with AMATERSE")
	}
	if what := foreignDump(f.head); what != "" {
		return report.Unsupported.Fail("is %s", what)
	}
	if has(0, "\x1f\x9d") {
		return report.Unsupported.Fail("is compressed with compress; unpack it first with `gzip -d`")
	}
	return nil
}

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
