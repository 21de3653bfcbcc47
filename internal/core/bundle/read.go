package bundle

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"corestack/internal/core/unpack"
	"corestack/internal/format/object"
	"corestack/internal/report"
)

// Reader is an open bundle. Its members are unpacked when they are needed, and never by their names.
type Reader struct {
	Manifest
	archive *zip.Reader
	// prefix makes a member's name a path for reports.
	prefix  string
	options unpack.Options
}

// IsZip reports whether a file starts as a bundle does.
func IsZip(head []byte) bool { return bytes.HasPrefix(head, []byte("PK\x03\x04")) }

// StartsLikeOne also requires the manifest to be the first member.
func StartsLikeOne(head []byte) bool {
	const nameAt = 30
	return IsZip(head) && bytes.HasPrefix(head[min(len(head), nameAt):], []byte(manifestName))
}

// Is reports whether a file is a bundle. Other tools also put a manifest.json first.
func Is(file *io.SectionReader) bool {
	head := make([]byte, 64)
	n, _ := file.ReadAt(head, 0) // a file that cannot be read is none
	if !StartsLikeOne(head[:n]) {
		return false
	}
	archive, err := zip.NewReader(file, file.Size())
	return err == nil && slices.ContainsFunc(archive.File, func(member *zip.File) bool { return member.Name == dumpName })
}

// ErrOtherZip is for a zip that is no bundle.
var ErrOtherZip = report.NotADump.Fail("is a zip archive, but not one that `corestack bundle` wrote; unzip it, and name the dump")

// Open reads the manifest of the zip at path. An error continues a sentence that starts with that.
func Open(file *unpack.File, head []byte, path string, options unpack.Options) (*Reader, error) {
	const maxManifest = 16 << 20
	damaged := func(err error) error {
		return report.Damaged.Fail("is a bundle that is cut short or damaged (%v); transfer it again, in binary mode", err)
	}
	archive, err := zip.NewReader(file, int64(file.Size))
	if err != nil && StartsLikeOne(head) {
		return nil, damaged(err)
	} else if err != nil {
		return nil, ErrOtherZip
	}
	r := &Reader{archive: archive, prefix: path + ":", options: options}
	if _, err := fs.Stat(archive, dumpName); err != nil {
		return nil, ErrOtherZip
	}
	text, err := archive.Open(manifestName)
	if err == nil {
		err = json.NewDecoder(io.LimitReader(text, maxManifest)).Decode(&r.Manifest)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && r.Version < 1:
		return nil, ErrOtherZip
	case r.Version > Version:
		return nil, report.Unsupported.Fail("is a bundle of version %d, and this corestack reads up to %d; use a newer one", r.Version, Version)
	case err != nil:
		return nil, damaged(err)
	}
	return r, nil
}

// Dump unpacks the dump.
func (r *Reader) Dump() (*unpack.File, error) { return r.unpack(dumpName) }

func (r *Reader) unpack(name string) (*unpack.File, error) {
	member, err := r.archive.Open(name)
	if err != nil {
		return nil, report.Damaged.Fail("is a damaged bundle (%v); transfer it again, in binary mode", err)
	}
	return unpack.OpenStream(member, r.options)
}

// Paths returns those of the files that have a role for a module.
func (r *Reader) Paths(role Role, module string) (paths []string) {
	for _, file := range r.Files {
		if file.Role == role && file.Module == module {
			paths = append(paths, r.prefix+file.Member)
		}
	}
	return paths
}

// Holds reports whether path is one that Paths gives.
func (r *Reader) Holds(path string) bool {
	member, ok := strings.CutPrefix(path, r.prefix)
	return ok && slices.ContainsFunc(r.Files, func(file File) bool { return file.Member == member })
}

// OpenFile is object.Open for such a path.
func (r *Reader) OpenFile(path string) (*object.File, error) {
	file, err := r.unpack(strings.TrimPrefix(path, r.prefix))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return object.Map(file.File, path)
}
