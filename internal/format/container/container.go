// Package container reads the packages and archives that programs are shipped in: deb, rpm, tar and zip.
// It writes no file, so a member's name is only ever a name.
package container

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"corestack/internal/format/elfraw"
	"corestack/internal/report"
)

// Format is a kind of container.
type Format int

// The values of Format. Whatever has no mark of another is taken for a tar archive, which may be compressed.
const (
	Tar Format = iota
	Zip
	Deb
	RPM
)

// Index is what a package says of itself outside its payload. An archive has an empty one.
type Index struct {
	report.Package
	Architecture Architecture
	// Files are the paths of its files, without a leading slash. They are nil if it does not list them.
	Files []string
	// CodeIDs are the build IDs that it states for its programs and libraries, and DebugIDs those for its debug files.
	CodeIDs, DebugIDs []elfraw.BuildID
}

// Member is a regular file or a link.
type Member struct {
	// Name is clean, and has neither a leading slash nor "..".
	Name     string
	Size     int64
	Modified time.Time
	// Target is the Name that a symbolic or hard link leads to. It is empty for a regular file.
	Target string
	// Contents can be read until the visit ends.
	Contents io.Reader
}

// The errors that say what became of the members before them. After any other, none can be trusted.
var (
	// ErrCut leaves whole each member that was read to its end.
	ErrCut = errors.New("it is cut short")
	// ErrOverLimit is wrapped by an error that names the limit.
	ErrOverLimit = errors.New("which is the limit")
)

// MaxMembers bounds the entries of one container.
const MaxMembers = 1_000_000

// maxNameSize is PATH_MAX on Linux.
const maxNameSize = 4096

// Reader reads one container.
type Reader struct {
	Format Format
	file   *io.SectionReader
}

// NewReader tells the format from the file's first bytes.
func NewReader(file *io.SectionReader) *Reader {
	head := make([]byte, len(arMagic))
	n, _ := file.ReadAt(head, 0) // the next read reports an error
	r := &Reader{file: file}
	switch head = head[:n]; {
	case bytes.HasPrefix(head, []byte(arMagic)):
		r.Format = Deb
	case bytes.HasPrefix(head, []byte(rpmMagic)):
		r.Format = RPM
	case bytes.HasPrefix(head, []byte(zipMagic)):
		r.Format = Zip
	}
	return r
}

// Check finds a package that is cut short, from the sizes that it states. It decompresses nothing.
func (r *Reader) Check() (err error) {
	defer settle(&err)
	switch r.Format {
	case Deb:
		return checkDeb(r.file)
	case RPM:
		return checkRPM(r.file)
	}
	return nil
}

// Index reads a package's description.
func (r *Reader) Index() (index Index, err error) {
	defer settle(&err)
	switch r.Format {
	case Deb:
		return debIndex(r.file)
	case RPM:
		return rpmIndex(r.file)
	}
	return Index{}, nil
}

// Walk visits the members in order, until visit fails. It unpacks at most maxSize bytes, and returns how many it did.
func (r *Reader) Walk(maxSize int64, visit func(Member) error) (size int64, err error) {
	defer settle(&err)
	w := &walk{maxSize: maxSize, visit: visit}
	switch r.Format {
	case Deb:
		err = w.deb(r.file)
	case RPM:
		err = w.rpm(r.file)
	case Zip:
		err = w.zip(r.file)
	default:
		err = w.compressed(io.NewSectionReader(r.file, 0, r.file.Size()), w.tar)
	}
	return max(w.memberBytes, w.streamBytes), err
}

// settle is deferred. The reader of ar panics on some malformed headers.
func settle(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("a header is malformed: %v", cause)
	}
	if errors.Is(*err, io.EOF) || errors.Is(*err, io.ErrUnexpectedEOF) {
		*err = ErrCut
	}
}

func cleanName(name string) string { return strings.TrimPrefix(path.Clean("/"+name), "/") }

// symlinkTarget resolves a link as if the container were the root.
func symlinkTarget(name, target string) string {
	if path.IsAbs(target) {
		return cleanName(target)
	}
	return cleanName(path.Join(path.Dir(name), target))
}
