package container

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/sassoftware/go-rpmutils/cpio"

	"corestack/internal/format/elfraw"
)

// maxRPMNames bounds the files' paths together. A header states each directory once, so they can take far more room than it does.
const maxRPMNames = 256 << 20

// rpmFile is what the main header says of a file.
type rpmFile struct {
	name, link                  string
	size, mode, modified, inode int64
	// isGhost says that the payload does not have it.
	isGhost bool
}

func (f *rpmFile) hasType(fileType int64) bool { return f.mode&^0o7777 == fileType }

func checkRPM(file *io.SectionReader) error {
	signature, err := readRPMHeader(file, rpmLeadSize)
	if err != nil {
		return err
	}
	size := cmp.Or(at(signature.numbers(tagLongSignedSize), 0), at(signature.numbers(tagSignedSize), 0))
	if size > file.Size()-signature.paddedEnd() {
		return ErrCut
	}
	return nil
}

func readRPM(file *io.SectionReader) (rpmHeader, []rpmFile, error) {
	signature, err := readRPMHeader(file, rpmLeadSize)
	if err != nil {
		return rpmHeader{}, nil, err
	}
	header, err := readRPMHeader(file, signature.paddedEnd())
	if err != nil {
		return rpmHeader{}, nil, err
	}
	files, err := header.files()
	return header, files, err
}

func (h rpmHeader) files() (files []rpmFile, err error) {
	const ghost = 1 << 6 // RPMFILE_GHOST
	dirs, dirIndexes := h.texts(tagDirNames), h.numbers(tagDirIndexes)
	links, modes, flags := h.texts(tagFileLinks), h.numbers(tagFileModes), h.numbers(tagFileFlags)
	sizes, longSizes := h.numbers(tagFileSizes), h.numbers(tagLongFileSizes)
	times, inodes := h.numbers(tagFileTimes), h.numbers(tagFileInodes)
	nameBytes := 0
	for i, base := range h.texts(tagBaseNames) {
		name := at(dirs, int(at(dirIndexes, i))) + base
		nameBytes += len(name)
		if i == MaxMembers || nameBytes > maxRPMNames {
			return nil, fmt.Errorf("it has more than %d members or %d MiB of their names, %w", MaxMembers, maxRPMNames>>20, ErrOverLimit)
		}
		files = append(files, rpmFile{
			name: cleanName(name), link: at(links, i), size: cmp.Or(at(longSizes, i), at(sizes, i)),
			mode: at(modes, i), modified: at(times, i), inode: at(inodes, i), isGhost: at(flags, i)&ghost != 0,
		})
	}
	return files, nil
}

func rpmIndex(file *io.SectionReader) (Index, error) {
	header, files, err := readRPM(file)
	if err != nil {
		return Index{}, err
	}
	index := Index{Architecture: Architecture(header.text(tagArch)), Files: []string{}}
	index.Name = header.text(tagName)
	index.Version = header.text(tagVersion) + "-" + header.text(tagRelease)
	if epoch := at(header.numbers(tagEpoch), 0); epoch != 0 {
		index.Version = fmt.Sprint(epoch, ":", index.Version)
	}
	if index.Name == "" {
		return Index{}, errors.New("its header names no package")
	}
	for _, file := range files {
		index.addRPMFile(file)
	}
	versions := header.texts(tagProvideVersion)
	for i, name := range header.texts(tagProvideNames) {
		if name == "debuginfo(build-id)" {
			index.DebugIDs = append(index.DebugIDs, elfraw.BuildID(at(versions, i)))
		}
	}
	return index, nil
}

// addRPMFile also notes the build ID in a link's name, such as usr/lib/.build-id/ab/cdef.1. The number tells copies of a file apart.
func (index *Index) addRPMFile(file rpmFile) {
	if file.hasType(cpio.S_ISDIR) {
		return
	}
	index.Files = append(index.Files, file.name)
	dir, rest, hasID := strings.Cut(file.name, "/.build-id/")
	digits, _, _ := strings.Cut(rest, ".")
	id := elfraw.BuildID(strings.Replace(digits, "/", "", 1))
	switch {
	case !hasID:
	case strings.HasSuffix(rest, ".debug"):
		index.DebugIDs = append(index.DebugIDs, id)
	case dir == "usr/lib":
		index.CodeIDs = append(index.CodeIDs, id)
	}
}

func (w *walk) rpm(file *io.SectionReader) error {
	header, files, err := readRPM(file)
	if err != nil {
		return err
	}
	payload := io.NewSectionReader(file, header.end, file.Size()-header.end)
	return w.compressed(payload, func(stream *bufio.Reader) error { return w.cpio(stream, files) })
}

// rpmPayload is the files of a header, as they are stored.
type rpmPayload struct {
	files []rpmFile
	// holders gives the index of the file that has an inode's contents: the last of its hard links.
	holders map[int64]int
}

func (p rpmPayload) holderOf(i int) int {
	if holder, ok := p.holders[p.files[i].inode]; ok && p.files[i].hasType(cpio.S_ISREG) {
		return holder
	}
	return i
}

// cpio takes all but the contents from the header, since the payload of a large package, or one of version 6, has nothing else.
func (w *walk) cpio(stream *bufio.Reader, files []rpmFile) error {
	payload := rpmPayload{files: files, holders: map[int64]int{}}
	byName := map[string]int{}
	for i, file := range files {
		byName[file.name] = i
		if file.hasType(cpio.S_ISREG) && file.inode != 0 && !file.isGhost {
			payload.holders[file.inode] = i
		}
	}
	storedSizes := make([]int64, len(files))
	for i, file := range files {
		if payload.holderOf(i) == i && !file.hasType(cpio.S_ISDIR) {
			storedSizes[i] = file.size
		}
	}
	archive := cpio.NewReaderWithSizes(stream, storedSizes)
	for {
		entry, err := nextCPIO(archive, stream)
		if entry == nil {
			return err
		}
		i, isListed := byName[cleanName(entry.Filename())]
		size := entry.Filesize64()
		if entry.IsStripped() {
			i, isListed = entry.Index(), true
			size = storedSizes[i]
		}
		if !isListed {
			return errors.New("its payload has a file that its header does not list")
		}
		if err := w.offer(payload.member(i, size, archive)); err != nil {
			return err
		}
		if _, err := io.Copy(io.Discard, archive); err != nil {
			return err
		}
	}
}

func (p rpmPayload) member(i int, size int64, contents io.Reader) Member {
	file := p.files[i]
	member := Member{Name: file.name, Size: size, Modified: time.Unix(file.modified, 0)}
	switch {
	case file.hasType(cpio.S_ISLNK):
		member.Target = symlinkTarget(file.name, file.link)
	case size == 0 && p.holderOf(i) != i:
		member.Target = p.files[p.holderOf(i)].name
	case file.hasType(cpio.S_ISREG):
		member.Contents = contents
	}
	return member
}

// nextCPIO returns no entry at the end. It looks at the size of the name first, since the library allocates whatever that says,
// and takes the end of its input for the end of the archive.
func nextCPIO(archive *cpio.Reader, stream *bufio.Reader) (*cpio.Cpio_newc_header, error) {
	const maxPadding, headerSize, nameSizeAt, fieldSize = 3, 110, 94, 8
	ahead, err := stream.Peek(maxPadding + headerSize) // the trailer's name follows the last header
	if err != nil {
		return nil, err
	}
	if header := bytes.TrimLeft(ahead, "\x00"); len(header) >= headerSize && bytes.HasPrefix(header, []byte("070701")) {
		nameSize, err := strconv.ParseUint(string(header[nameSizeAt:nameSizeAt+fieldSize]), 16, 32)
		if err != nil || nameSize > maxNameSize {
			return nil, errors.New("a header of its payload is malformed")
		}
	}
	entry, err := archive.Next()
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	return entry, err
}
