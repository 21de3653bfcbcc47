package load

import (
	"bytes"
	"debug/elf"
	"errors"

	"corestack/internal/core/zosdump"
	"corestack/internal/ebcdic"
	"corestack/internal/format/elfraw"
	"corestack/internal/report"
)

func kindOf(head []byte) Kind {
	switch header, err := elfraw.ParseHeader(head); {
	case err == nil && (header.Type == elf.ET_EXEC || header.Type == elf.ET_DYN):
		return ELFProgram
	case len(head) > 0 && !errors.Is(err, elfraw.ErrNotELF):
		return ELF
	case bytes.HasPrefix(head, []byte(ebcdic.Eyecatcher("IEWPLMH "))):
		return ZOSProgram
	case zosdump.IsDump(head):
		return ZOSDump
	}
	return Other
}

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
