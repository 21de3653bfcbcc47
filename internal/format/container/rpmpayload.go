package container

import (
	"bufio"
	"errors"
	"io"
	"strconv"
	"time"

	"github.com/cavaliergopher/cpio"
)

// A payload is a cpio archive. In a package with a file of over 4 GiB, or one of version 6, it is stripped:
// each entry has only the index of a file in the header. So all but the contents is taken from the header.

const (
	cpioMagic     = "070701"
	strippedMagic = "07070X"
)

var errUnlisted = errors.New("its payload has a file that its header does not list")

// rpmPayload is the files of a header, as they are stored.
type rpmPayload struct {
	*walk
	files []rpmFile
	// holders gives the index of the file that has an inode's contents: the last of its hard links.
	holders map[int64]int
}

func (w *walk) rpm(file *io.SectionReader) error {
	header, files, err := readRPM(file)
	if err != nil {
		return err
	}
	payload := rpmPayload{walk: w, files: files, holders: map[int64]int{}}
	for i, file := range files {
		if file.hasType(cpio.TypeReg) && file.inode != 0 && !file.isGhost {
			payload.holders[file.inode] = i
		}
	}
	return w.compressed(io.NewSectionReader(file, header.end, file.Size()-header.end), func(stream *bufio.Reader) error {
		if magic, _ := stream.Peek(len(strippedMagic)); string(magic) == strippedMagic { // the next read reports an error
			return payload.readStripped(unended{stream})
		}
		return payload.readCPIO(unended{stream})
	})
}

// unended is a stream that must not end, since a trailer comes first. The library would take its end for that trailer.
type unended struct{ stream io.Reader }

func (u unended) Read(p []byte) (int, error) {
	n, err := u.stream.Read(p)
	if errors.Is(err, io.EOF) {
		return n, ErrCut
	}
	return n, err
}

func (p rpmPayload) readCPIO(stream io.Reader) error {
	byName := map[string]int{}
	for i, file := range p.files {
		byName[file.name] = i
	}
	archive := cpio.NewReader(stream)
	for {
		entry, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		i, isListed := byName[cleanName(entry.Name)]
		if !isListed {
			return errUnlisted
		}
		if err := p.offer(p.member(i, entry.Size, archive)); err != nil {
			return err
		}
	}
}

func (p rpmPayload) readStripped(stream io.Reader) error {
	const digits, headerSize, alignment = 8, 16, 4
	header := make([]byte, headerSize)
	for {
		if _, err := io.ReadFull(stream, header); err != nil {
			return err
		}
		switch string(header[:len(strippedMagic)]) {
		case strippedMagic:
		case cpioMagic:
			return nil // the trailer has an ordinary header
		default:
			return cpio.ErrHeader
		}
		index, err := strconv.ParseUint(string(header[len(strippedMagic):][:digits]), 16, 31)
		i := int(index)
		if err != nil || i >= len(p.files) {
			return errUnlisted
		}
		size := p.storedSize(i)
		contents := &io.LimitedReader{R: stream, N: size}
		if err := p.offer(p.member(i, size, contents)); err != nil {
			return err
		}
		padding := -size & (alignment - 1)
		if _, err := io.CopyN(io.Discard, stream, contents.N+padding); err != nil {
			return err
		}
	}
}

func (p rpmPayload) holderOf(i int) int {
	if holder, ok := p.holders[p.files[i].inode]; ok && p.files[i].hasType(cpio.TypeReg) {
		return holder
	}
	return i
}

func (p rpmPayload) storedSize(i int) int64 {
	file := p.files[i]
	hasContents := file.hasType(cpio.TypeSymlink) || file.hasType(cpio.TypeReg) && p.holderOf(i) == i
	if !hasContents {
		return 0
	}
	return file.size
}

func (p rpmPayload) member(i int, size int64, contents io.Reader) Member {
	file := p.files[i]
	member := Member{Name: file.name, Size: size, Modified: time.Unix(file.modified, 0)}
	switch {
	case file.hasType(cpio.TypeSymlink):
		member.Target = symlinkTarget(file.name, file.link)
	case size == 0 && p.holderOf(i) != i:
		member.Target = p.files[p.holderOf(i)].name
	case file.hasType(cpio.TypeReg):
		member.Contents = contents
	}
	return member
}
