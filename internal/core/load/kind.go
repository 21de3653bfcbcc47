package load

import (
	"bytes"
	"debug/elf"
	"errors"
	"io"

	"corestack/internal/core"
	"corestack/internal/core/bundle"
	"corestack/internal/core/elfcore"
	"corestack/internal/core/unpack"
	"corestack/internal/core/zosdump"
	"corestack/internal/ebcdic"
	"corestack/internal/format/elfraw"
)

// Kind is what a file holds, once unpacked.
type Kind uint8

// The kinds of file.
const (
	// Other may be a text.
	Other Kind = iota
	// ELF is a core, or an ELF file that is neither that nor a program.
	ELF
	ELFProgram
	ZOSDump
	ZOSProgram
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

// MaxSavedSize bounds a report that was saved as JSON. That of a dump at the limit on frames has about 4 GiB.
const MaxSavedSize = 8 << 30

func isSavedReport(head []byte) bool {
	has := func(key string) bool { return bytes.Contains(head, []byte(key)) }
	return has(`"schema_version"`) && (has(`"groups"`) || has(`"dump"`))
}

// claimedSize is unpack.Options.Claim.
func claimedSize(contents *io.SectionReader) unpack.Size {
	file := core.NewPagedFile(contents, uint64(contents.Size()))
	head, _ := file.Available(0, zosdump.HeadSize) // without it, nothing is claimed
	if header, err := elfraw.ParseHeader(head); err == nil {
		return unpack.Size(elfcore.StatedSize(file, header))
	}
	switch kind := kindOf(head); {
	case kind == ZOSDump:
		return zosdump.UsefulSize(file, head)
	case kind == ZOSProgram, bundle.IsZip(head), isTar(head):
		return unpack.Unstated
	case isSavedReport(head) && contents.Size() <= MaxSavedSize:
		return unpack.Unstated
	case isSavedReport(head), foreignDump(head) != "":
		return unpack.Size(len(head)) // enough to say what it is
	}
	return 0
}
