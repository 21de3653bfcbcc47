package unpack

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
	"sync/atomic"

	"github.com/docker/go-units"

	"corestack/internal/report"
)

const (
	// DefaultMaxSize is above any dump that is sent packed.
	DefaultMaxSize Size = 256 << 30
	// Unquestioned is how much is unpacked of anything. Beyond that, and at each multiple, the contents must account for their size.
	Unquestioned Size = 256 << 20
	// Unstated is the size of contents that may go on.
	Unstated   Size = math.MaxUint64
	maxNesting      = 8
)

// Size is in bytes.
type Size uint64

func (s Size) String() string { return units.BytesSize(float64(s)) }

// Options serve the unpacking of a file.
type Options struct {
	Progress report.Progress
	// MaxSize bounds what comes out of one container or stream. Zero is DefaultMaxSize.
	MaxSize Size
	// Claim says how much use there is for contents of which some are at hand: none, the size that they state, or Unstated.
	Claim func(contents *io.SectionReader) Size
}

// errEnough ends the unpacking of what follows a dump's end.
var errEnough = errors.New("the rest is of no use")

// limiter refuses a bomb long before that reaches the limit.
type limiter struct {
	*tempFile
	Options
	// source is nil for a stream.
	source *source
}

// source is what is being unpacked. A decoder may read it from a goroutine of its own.
type source struct {
	io.Reader
	size Size
	read atomic.Uint64
}

func (s *source) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	s.read.Add(uint64(n))
	return n, err
}

func (l limiter) Write(p []byte) (int, error) {
	before, limit := l.size, cmp.Or(l.MaxSize, DefaultMaxSize)
	if before+Size(len(p)) > limit {
		return 0, tooLarge("unpacks to more than", limit)
	}
	n, err := l.tempFile.Write(p)
	if err == nil && before > 0 && (before-1)/Unquestioned < (l.size-1)/Unquestioned {
		err = l.question(limit)
	}
	return n, err
}

func (l limiter) question(limit Size) error {
	if err := l.extend(); err != nil {
		return err
	}
	contents, claim := io.NewSectionReader(l.file, 0, int64(l.size)), Unstated
	if _, isPacked := containerOf(contents); !isPacked && l.Claim != nil {
		claim = l.Claim(contents)
	}
	isStated := claim != 0 && claim != Unstated
	switch {
	case isStated && claim > limit:
		return tooLarge("says that it unpacks to "+claim.String()+", more than", limit)
	case isStated && claim+Unquestioned > l.size:
		return nil
	case l.projectedSize() > float64(max(limit, DefaultMaxSize)):
		return tooLarge("is on course to unpack to more than", limit)
	case claim == 0 && MayBeText(contents):
		return report.OverLimit.Fail("unpacks to more than %v, the limit for a text whatever --max-size is; unpack it first, or cut it down to the report that matters", Unquestioned)
	case claim == 0 && isHole(sampleOf(contents)):
		return report.OverLimit.Fail("starts with zeros and unpacks to more than %v, the limit for what is no dump whatever --max-size is; unpack it first", Unquestioned)
	case claim == 0:
		return report.NotADump.Fail("is not a core or a z/OS dump, and unpacks to more than %v, the limit for any other file whatever --max-size is; name the dump", Unquestioned)
	case isStated:
		return errEnough
	}
	return nil
}

// projectedSize is only a guess, since the rest may be packed less tightly.
func (l limiter) projectedSize() float64 {
	if l.source == nil {
		return float64(l.size)
	}
	return float64(l.size) * float64(l.source.size) / float64(l.source.read.Load())
}

func tooLarge(finding string, limit Size) error {
	return report.OverLimit.Fail("%s the limit of %v; if it is a real dump, raise that with --max-size", finding, limit)
}

// MayBeText goes by a sample. No text has four NULs in a row, even in UTF-16 or with record descriptors.
func MayBeText(file *io.SectionReader) bool { return !bytes.Contains(sampleOf(file), make([]byte, 4)) }

const sampleSize = 256

// sampleOf returns a file's beginning, or its end if it starts with a hole, as a log does that was emptied while its writer went on.
func sampleOf(file *io.SectionReader) []byte {
	sample := make([]byte, sampleSize)
	n, _ := file.ReadAt(sample, 0) // the reader of the contents reports an error
	if isHole(sample[:n]) {
		n, _ = file.ReadAt(sample, file.Size()-sampleSize)
	}
	return sample[:n]
}

func isHole(sample []byte) bool { return bytes.Count(sample, []byte{0}) == sampleSize }

// MaxMembersSize returns what the members of an archive or a bundle may come to.
func (o Options) MaxMembersSize(archive *File) Size {
	// maxRatio is the most that DEFLATE can do. Only members that overlap, or are packed again, can come to more.
	const maxRatio = 1032
	usual := min(max(Unquestioned, maxRatio*archive.StoredSize), DefaultMaxSize)
	return max(usual, o.MaxSize)
}
