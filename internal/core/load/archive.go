package load

import (
	"bufio"
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"path"

	"corestack/internal/core/bundle"
	"corestack/internal/core/unpack"
	"corestack/internal/core/zosdump"
	"corestack/internal/ebcdic"
	"corestack/internal/format/container"
	"corestack/internal/format/elfraw"
	"corestack/internal/report"
)

// An archive is not read, but one that holds a dump must not pass for an ordinary file.

const (
	// maxArchiveDepth counts archives and compressed files inside each other.
	maxArchiveDepth = 8
	// However small, a member counts for leastCost bytes, and one that must be unpacked to a file for unpackingCost more.
	leastCost, unpackingCost = 4 << 10, 64 << 10
)

func isTar(head []byte) bool {
	const magicAt = 257
	return bytes.HasPrefix(head[min(len(head), magicAt):], []byte("ustar"))
}

// archiveRefusal is for a tar archive, or a zip that is no bundle. It returns nil unless that may hold a dump.
func (f *File) archiveRefusal() error {
	allowed := f.options.unpacking().MaxMembersSize(f.File)
	search := &archiveSearch{options: f.options, maxSize: max(allowed, unpack.Size(f.Size))}
	search.options.Progress = nil
	err := search.inArchive(f.File, 1)
	if err == nil || isRefusal(err) {
		return err
	}
	if errors.Is(err, container.ErrOverLimit) {
		return report.OverLimit.Fail("is an archive that may hold a dump, and is not searched to its end, since %v; unpack it, or move it away", err)
	}
	return report.Damaged.Fail("is an archive that cannot be read to its end (%v), and may hold a dump; transfer it again, or unpack it", err)
}

// isRefusal tells an error that is worded for the user from one of an archive's reader.
func isRefusal(err error) bool {
	_, isFailure := errors.AsType[*report.Failure](err)
	return isFailure
}

// archiveSearch goes through the members of an archive, and of those inside it. Its methods fail when they find a dump.
type archiveSearch struct {
	options Options
	// maxSize bounds spent, which adds up the members at all depths.
	maxSize, spent unpack.Size
}

func (s *archiveSearch) inArchive(archive *unpack.File, depth int) error {
	contents := io.NewSectionReader(archive, 0, int64(archive.Size))
	_, err := container.NewReader(contents).Walk(int64(s.maxSize), func(member container.Member) error {
		if member.Contents == nil {
			return nil
		}
		return s.inMember(member.Name, unpack.Size(member.Size), member.Contents, depth)
	})
	return err
}

func (s *archiveSearch) inMember(name string, size unpack.Size, member io.Reader, depth int) error {
	s.spent += max(size, leastCost)
	if s.spent > s.maxSize {
		return fmt.Errorf("its members come to more than %v, %w", s.maxSize, container.ErrOverLimit)
	}
	contents := bufio.NewReaderSize(member, zosdump.HeadSize)
	head, _ := contents.Peek(zosdump.HeadSize) // what can be read must do
	header, _ := elfraw.ParseHeader(head)      // of no type, unless it is ELF
	switch {
	case header.Type == elf.ET_CORE:
		return holdsDump(name)
	case header.Type != elf.ET_NONE:
		return nil
	case startsLikeDump(name, head):
		return holdsDump(name)
	case unpack.IsPacked(head) || isTar(head) || bundle.IsZip(head):
		return s.inPacked(name, contents, depth+1)
	case s.options.ShowsFailure == nil:
		return nil
	}
	showsFailure, err := s.options.ShowsFailure(contents)
	if showsFailure {
		return holdsDump(name)
	}
	return err
}

// inPacked passes over a member that is damaged, as the test files of many projects are on purpose.
func (s *archiveSearch) inPacked(name string, contents io.Reader, depth int) error {
	if depth > maxArchiveDepth {
		return fmt.Errorf("%q lies more than %d levels deep, %w", name, maxArchiveDepth, container.ErrOverLimit)
	}
	s.spent += unpackingCost
	inner, err := unpack.OpenStream(contents, s.options.unpacking())
	if failure, ok := errors.AsType[*report.Failure](err); ok && failure.Code != report.Damaged {
		return failure.Code.Fail("is an archive whose member %q %v", name, err)
	}
	if err != nil {
		return nil
	}
	defer inner.Close()
	unpacked := bufio.NewReaderSize(io.NewSectionReader(inner, 0, int64(inner.Size)), zosdump.HeadSize)
	head, _ := unpacked.Peek(zosdump.HeadSize)
	isArchive := isTar(head) || bundle.IsZip(head) && !bundle.StartsLikeOne(head)
	if !isArchive {
		return s.inMember(name, unpack.Size(inner.Size), unpacked, depth)
	}
	err = s.inArchive(inner, depth)
	if isRefusal(err) || errors.Is(err, container.ErrOverLimit) {
		return err
	}
	return nil
}

// startsLikeDump goes by a member's name and its first bytes. Bundles and saved reports count too.
func startsLikeDump(name string, head []byte) bool {
	has := func(text string) bool { return bytes.Contains(head, []byte(text)) }
	isPacked := PlainName(name) != path.Base(name)
	isNamed := IsDumpName(name) || isPacked && MayBeDumpName(name)
	isText := has("CEE3DMP V") || has(ebcdic.Eyecatcher("CEE3DMP"))
	return isNamed || isText || isSavedReport(head) || zosdump.IsDump(head) || bundle.StartsLikeOne(head)
}

func holdsDump(name string) error {
	return report.Unsupported.Fail("is an archive that holds %q; unpack it, and name the dump or the directory", name)
}
