package bundle

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"

	"corestack/internal/core/unpack"
	"corestack/internal/format/container"
	"corestack/internal/format/object"
	"corestack/internal/report"
)

// Reader is an open bundle. Its members are unpacked when they are needed, and never by their names.
type Reader struct {
	Manifest
	members map[string]*zip.File
	// paths has those of the manifest's files by their use, and listed has them all.
	paths  map[use][]string
	listed map[string]bool
	// prefix makes a member's name a path for reports.
	prefix  string
	options unpack.Options
	// maxSize bounds the members together, and unpacked counts what has come out of them.
	maxSize  unpack.Size
	unpacked atomic.Uint64
}

type use struct {
	role   Role
	module string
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
	archive, err := container.OpenZip(file, file.Size())
	return err == nil && slices.ContainsFunc(archive.File, func(member *zip.File) bool { return member.Name == dumpName })
}

// ErrOtherZip is for a zip that is no bundle.
var ErrOtherZip = report.NotADump.Fail("is a zip archive, but not one that `corestack bundle` wrote; unzip it, and name the dump")

// Open reads the manifest of the zip at path. An error continues a sentence that starts with that.
func Open(file *unpack.File, head []byte, path string, options unpack.Options) (*Reader, error) {
	archive, err := container.OpenZip(file, int64(file.Size))
	switch {
	case errors.Is(err, container.ErrOverLimit):
		return nil, report.OverLimit.Fail("is a zip archive that is not read, since %v; unzip it, and name the dump", err)
	case err != nil && StartsLikeOne(head):
		return nil, damaged(err)
	case err != nil:
		return nil, ErrOtherZip
	}
	r := &Reader{members: map[string]*zip.File{}, prefix: path + ":", options: options, maxSize: options.MaxMembersSize(file)}
	for _, member := range archive.File {
		r.members[member.Name] = member
	}
	if r.members[dumpName] == nil || r.members[manifestName] == nil {
		return nil, ErrOtherZip
	}
	if err := r.readManifest(); err != nil {
		return nil, err
	}
	r.indexFiles()
	if err := r.checkSize(); err != nil {
		return nil, err
	}
	return r, nil
}

func damaged(err error) error {
	return report.Damaged.Fail("is a bundle that is cut short or damaged (%v); transfer it again, in binary mode", err)
}

func (r *Reader) readManifest() error {
	member := r.members[manifestName]
	if member.UncompressedSize64 > maxManifest {
		return overLimit("a manifest of more than %d MiB", maxManifest>>20)
	}
	stream, err := member.Open()
	if err != nil {
		return damaged(err)
	}
	text, err := io.ReadAll(stream) // archive/zip stops at the stated size
	if err != nil {
		return damaged(err)
	}
	// A list of empty entries takes far more memory than text, so they are counted before they are decoded.
	if bytes.Count(text, []byte(",")) > maxFiles*fieldsPerFile {
		return tooManyFiles()
	}
	err = json.Unmarshal(text, &r.Manifest)
	switch {
	case err == nil && r.Version < 1:
		return ErrOtherZip
	case r.Version > Version:
		return report.Unsupported.Fail("is a bundle of version %d, and this corestack reads up to %d; use a newer one", r.Version, Version)
	case err != nil:
		return damaged(err)
	case len(r.Files) > maxFiles || len(r.Newer) > maxFiles:
		return tooManyFiles()
	}
	return nil
}

func (r *Reader) indexFiles() {
	r.paths = map[use][]string{}
	r.listed = map[string]bool{}
	isSeen := map[File]bool{}
	for _, file := range r.Files {
		if isSeen[file] {
			continue
		}
		isSeen[file] = true
		key := use{role: file.Role, module: file.Module}
		r.paths[key] = append(r.paths[key], r.prefix+file.Member)
		r.listed[r.prefix+file.Member] = true
	}
}

// Dump unpacks the dump.
func (r *Reader) Dump() (*unpack.File, error) { return r.unpack(dumpName) }

// unpack takes a member as it is. Write puts none in a further container, which could multiply its size.
func (r *Reader) unpack(name string) (*unpack.File, error) {
	member := r.members[name]
	if member == nil {
		return nil, damaged(fmt.Errorf("it has no member %.80q", name))
	}
	if err := r.charge(member); err != nil {
		return nil, err
	}
	stream, err := member.Open()
	if err != nil {
		return nil, damaged(err)
	}
	return unpack.Save(stream, r.options)
}

// Paths returns those of the files that have a role for a module.
func (r *Reader) Paths(role Role, module string) []string {
	return r.paths[use{role: role, module: module}]
}

// Holds reports whether path is one that Paths gives.
func (r *Reader) Holds(path string) bool { return r.listed[path] }

// OpenFile is object.Open for such a path.
func (r *Reader) OpenFile(path string) (*object.File, error) {
	file, err := r.unpack(strings.TrimPrefix(path, r.prefix))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return object.Map(file.File, path)
}
