package container

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/cavaliergopher/cpio"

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

func (f *rpmFile) hasType(fileType int64) bool { return f.mode&cpio.ModeType == fileType }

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
	if file.hasType(cpio.TypeDir) {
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
