package python

import (
	"errors"
	"fmt"
)

// Version is a release of CPython, as PY_VERSION_HEX spells it.
type Version uint32

// The minor versions of Python 3 that are covered. From firstToPublish on, the interpreter publishes its offsets.
const (
	oldestMinor    = 10
	firstToPublish = 13
	newestMinor    = 14
)

// Final returns the first release of a minor version of Python 3.
func Final(minor int) Version {
	const finalLevel = 0xf0
	return Version(3<<24 | minor<<16 | finalLevel)
}

func (v Version) major() int { return int(v >> 24) }

func (v Version) minor() int { return int(v >> 16 & 0xff) }

// isPreview reports whether it is an alpha or a beta. Layouts are settled only by the first release candidate.
func (v Version) isPreview() bool {
	const candidateLevel = 0xc0
	return v&0xff < candidateLevel
}

// check says why a version's frames cannot be read, if they cannot.
func (v Version) check() error {
	switch {
	case v.major() != 3 || v.minor() < oldestMinor || v.minor() > newestMinor:
		return fmt.Errorf("it is Python %d.%d", v.major(), v.minor())
	case v.isPreview():
		return fmt.Errorf("it is an alpha or a beta of Python 3.%d", v.minor())
	}
	return nil
}

// readVersion returns that of an interpreter whose frames can be read.
func (in *interpreter) readVersion() (Version, error) {
	if addr, isStated := in.module.Variable("Py_Version"); isStated {
		version := Version(in.Words.Field(addr, 0))
		return version, version.check()
	}
	if version, isPublished := in.publishedVersion(); isPublished {
		return version, version.check()
	}
	// Py_Version came with 3.11, and this exception with 3.10.
	if _, hasException := in.module.Variable("PyExc_EncodingWarning"); hasException {
		return Final(10), nil
	}
	if _, hasSymbols := in.module.Variable("_PyRuntime"); !hasSymbols {
		return 0, errors.New("it is older than Python 3.13, and lacks the symbols that would tell its version")
	}
	return 0, errors.New("it is older than Python 3.10")
}
