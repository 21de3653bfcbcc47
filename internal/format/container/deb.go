package container

import (
	"bufio"
	"errors"
	"io"
	"net/textproto"
	"strings"

	"github.com/blakesmith/ar"

	"corestack/internal/format/elfraw"
)

// A deb is an ar archive of a version file, control.tar and data.tar. See deb(5).

const (
	arMagic = "!<arch>\n"
	// maxDebParts allows for signatures, and for parts that a later dpkg may add.
	maxDebParts = 16
	// maxControlSize bounds control.tar once it is unpacked. Its list of files takes about 100 bytes for each.
	maxControlSize = 128 << 20
)

// debPart returns the part whose name starts with prefix. It has the size that it states, which the file may not hold.
func debPart(file *io.SectionReader, prefix string) (*io.SectionReader, error) {
	cursor := io.NewSectionReader(file, 0, file.Size())
	archive := ar.NewReader(cursor)
	for range maxDebParts {
		header, err := archive.Next()
		if err != nil {
			return nil, err
		}
		if header.Size <= 0 {
			break
		}
		if strings.HasPrefix(header.Name, prefix) {
			start, err := cursor.Seek(0, io.SeekCurrent)
			return io.NewSectionReader(file, start, header.Size), err
		}
	}
	return nil, errors.New("it has no " + prefix)
}

func checkDeb(file *io.SectionReader) error {
	data, err := debPart(file, "data.tar")
	if err != nil {
		return err
	}
	if _, start, size := data.Outer(); start+size > file.Size() {
		return ErrCut
	}
	return nil
}

func (w *walk) deb(file *io.SectionReader) error {
	data, err := debPart(file, "data.tar")
	if err != nil {
		return err
	}
	return w.compressed(data, w.tar)
}

func debIndex(file *io.SectionReader) (index Index, err error) {
	control, err := debPart(file, "control.tar")
	if err != nil {
		return Index{}, err
	}
	w := &walk{maxSize: maxControlSize, visit: func(member Member) error {
		switch {
		case member.Contents == nil:
		case member.Name == "control":
			index.readControl(member.Contents)
		case member.Name == "md5sums":
			return index.readChecksums(member.Contents)
		}
		return nil
	}}
	if err := w.compressed(control, w.tar); err != nil {
		return Index{}, err
	}
	if index.Name == "" {
		return Index{}, errors.New("its control file names no package")
	}
	return index, nil
}

// readControl reads fields that are written as a mail's headers are. See deb-control(5).
func (index *Index) readControl(contents io.Reader) {
	fields, _ := textproto.NewReader(bufio.NewReader(contents)).ReadMIMEHeader() // no empty line ends them, which is an error in a mail
	index.Name = fields.Get("Package")
	index.Version = fields.Get("Version")
	index.Architecture = Architecture(fields.Get("Architecture"))
	for id := range strings.FieldsSeq(fields.Get("Build-Ids")) {
		index.DebugIDs = append(index.DebugIDs, elfraw.BuildID(strings.ToLower(id)))
	}
}

// readChecksums takes the files' paths from md5sums, which lists no symbolic link. See deb-md5sums(5).
func (index *Index) readChecksums(contents io.Reader) error {
	lines := bufio.NewScanner(contents)
	for len(index.Files) < MaxMembers && lines.Scan() {
		if _, name, ok := strings.Cut(lines.Text(), " "); ok {
			index.Files = append(index.Files, cleanName(strings.TrimLeft(name, " *")))
		}
	}
	return lines.Err()
}
