package load

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"debug/elf"
	"errors"
	"io"
	"path"

	"corestack/internal/core/bundle"
	"corestack/internal/core/zosdump"
	"corestack/internal/ebcdic"
	"corestack/internal/format/elfraw"
	"corestack/internal/report"
)

// An archive is not read, but one that holds a dump must not pass for an ordinary file.

func isTar(head []byte) bool {
	const magicAt = 257
	return bytes.HasPrefix(head[min(len(head), magicAt):], []byte("ustar"))
}

// tarRefusal says why a tar archive gives no report.
func (f *File) tarRefusal() error {
	archive := tar.NewReader(io.NewSectionReader(f, 0, int64(f.Size)))
	for {
		member, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return report.NotADump.Fail("is a tar archive with no dump in it; name the dump")
		case err != nil:
			return damagedArchive(err)
		case member.Typeflag != tar.TypeReg && member.Typeflag != tar.TypeGNUSparse:
			continue
		case mayBeDump(member.Name, archive):
			return holdsDump(member.Name)
		}
	}
}

// zipRefusal is for a zip that is no bundle. It returns nil unless that may hold a dump.
func (f *File) zipRefusal() error {
	archive, err := zip.NewReader(f, int64(f.Size))
	if err != nil {
		return damagedArchive(err)
	}
	for _, member := range archive.File {
		if !member.Mode().IsRegular() {
			continue
		}
		contents, err := member.Open()
		if err != nil {
			return damagedArchive(err)
		}
		isDump := mayBeDump(member.Name, contents)
		_ = contents.Close() // it was only read
		if isDump {
			return holdsDump(member.Name)
		}
	}
	return nil
}

// mayBeDump goes by a member's name and its first bytes. Bundles and saved reports count too.
func mayBeDump(name string, contents io.Reader) bool {
	head, _ := io.ReadAll(io.LimitReader(contents, zosdump.HeadSize)) // what can be read must do
	has := func(text string) bool { return bytes.Contains(head, []byte(text)) }
	header, _ := elfraw.ParseHeader(head) // of no type, unless it is ELF
	if header.Type != elf.ET_NONE {
		return header.Type == elf.ET_CORE
	}
	isPacked := PlainName(name) != path.Base(name)
	isNamed := IsDumpName(name) || isPacked && MayBeDumpName(name)
	isText := has("CEE3DMP V") || has(ebcdic.Eyecatcher("CEE3DMP"))
	return isNamed || isText || isSavedReport(head) || zosdump.IsDump(head) || bundle.StartsLikeOne(head)
}

func holdsDump(name string) error {
	return report.Unsupported.Fail("is an archive that holds %q; unpack it, and name the dump or the directory", name)
}

func damagedArchive(err error) error {
	return report.Damaged.Fail("is an archive that cannot be read to its end (%v), and may hold a dump; transfer it again, or unpack it", err)
}
