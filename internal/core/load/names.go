package load

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A name says what a file was meant to be, when its content is lost.

var packedSuffixes = []string{".gz", ".zst", ".xz", ".lz4", ".bz2"}

// PlainName returns a path's last element, less the suffix of a compressor.
func PlainName(path string) string {
	name := filepath.Base(path)
	if suffix := filepath.Ext(name); slices.Contains(packedSuffixes, suffix) {
		return strings.TrimSuffix(name, suffix)
	}
	return name
}

var (
	dumpName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(core|core[.-](.+[.-])?\d+|.+\.core|CEEDUMP(\.\d+)*)$`)
	})
	possibleDumpName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^core[._-]|\.(core\..*|coredump|crash|dump|dmp)$|(CEE|SYSM|SYSU|SVC|\bT)DUMP`)
	})
)

// IsDumpName reports whether a file is named as only dumps are.
func IsDumpName(path string) bool { return dumpName().MatchString(PlainName(path)) }

// MayBeDumpName also takes names that other files can have, such as core.app and core.c.
func MayBeDumpName(path string) bool {
	return IsDumpName(path) || possibleDumpName().MatchString(PlainName(path))
}
