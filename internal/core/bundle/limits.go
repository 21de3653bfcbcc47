package bundle

import (
	"archive/zip"
	"fmt"

	"corestack/internal/core/unpack"
	"corestack/internal/report"
)

const (
	maxManifest = 16 << 20
	// maxFiles allows for a program with split DWARF, and fieldsPerFile for the package of each.
	maxFiles, fieldsPerFile = 50_000, 10
	// maxRounds allows for a file that is closed, and then needed again.
	maxRounds = 4
)

// checkSize goes by the sizes that the members state, since archive/zip gives no more than those.
func (r *Reader) checkSize() error {
	left := r.maxSize
	for name, member := range r.members {
		if name != dumpName && !r.Holds(r.prefix+name) {
			continue
		}
		size := unpack.Size(member.UncompressedSize64)
		if size > left {
			return r.tooLarge()
		}
		left -= size
	}
	return nil
}

// charge counts a member each time that it is unpacked, since a manifest can offer one to many modules.
func (r *Reader) charge(member *zip.File) error {
	if unpack.Size(r.unpacked.Add(member.UncompressedSize64))/maxRounds > r.maxSize {
		return r.tooLarge()
	}
	return nil
}

func (r *Reader) tooLarge() error {
	return report.OverLimit.Fail("is a bundle whose members come to more than %v, the limit for one of its size; if it is a real one, raise that with --max-size", r.maxSize)
}

func tooManyFiles() error { return overLimit("more than %d files", maxFiles) }

func overLimit(format string, limit int) error {
	return report.OverLimit.Fail("is a bundle with %s, which is the limit; unzip it, and name its member %s with --search for the rest", fmt.Sprintf(format, limit), dumpName)
}
