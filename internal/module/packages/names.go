package packages

import (
	"path/filepath"
	"slices"
	"strings"

	"corestack/internal/format/container"
)

var (
	debSuffixes     = []string{".deb", ".ddeb", ".udeb"}
	archiveSuffixes = []string{
		".zip", ".tar", ".tar.gz", ".tgz", ".tar.xz", ".txz", ".tar.zst", ".tar.zstd", ".tzst", ".tar.bz2", ".tbz2", ".tbz", ".tar.lz4", ".tar.lzma",
	}
)

const rpmSuffix = ".rpm"

// HasPackageName reports whether a file is named as a package or an archive of programs is. Debian's source archives are not.
func HasPackageName(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	if hasSuffix(name, archiveSuffixes) {
		return !strings.Contains(name, ".orig.tar.") && !strings.Contains(name, ".debian.tar.")
	}
	return hasSuffix(name, debSuffixes) || strings.HasSuffix(name, rpmSuffix)
}

func hasSuffix(name string, suffixes []string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// architectureIn reads NAME_VERSION_ARCH.deb and NAME-VERSION-RELEASE.ARCH.rpm. It is empty for any other name.
func architectureIn(fileName string) container.Architecture {
	stem := strings.TrimSuffix(fileName, filepath.Ext(fileName))
	if parts := strings.Split(stem, "_"); hasSuffix(fileName, debSuffixes) && len(parts) == 3 {
		return container.Architecture(parts[2])
	}
	if strings.HasSuffix(fileName, rpmSuffix) {
		return container.Architecture(strings.TrimPrefix(filepath.Ext(stem), "."))
	}
	return ""
}

// stemOf returns the word that a file's name is likely to share with its package's: "lua" of liblua5.4.so.0 and of lua5.4-dbgsym.
func stemOf(name string) string {
	name = strings.TrimPrefix(strings.ToLower(name), "lib")
	if end := strings.IndexFunc(name, func(r rune) bool { return r < 'a' || r > 'z' }); end > 0 {
		return name[:end]
	}
	return name
}

// withoutVersion returns what a link's name is likely to share with its target's: "libz.so" of libz.so.1 and of libz.so.1.2.13.
func withoutVersion(name string) string { return strings.TrimRight(name, "0123456789.-") }

// isDebugName reports whether a package's name says that it holds debug files.
func isDebugName(name string) bool {
	return slices.ContainsFunc([]string{"dbg", "debug", "sym", ".ddeb"}, func(word string) bool { return strings.Contains(name, word) })
}

// ownerName returns the name of the package whose debug files a package has. Only a name that a build tool gave says that.
func ownerName(debugName string) (name string, ok bool) {
	if name, ok = strings.CutSuffix(debugName, "-dbgsym"); ok {
		return name, true
	}
	return strings.CutSuffix(debugName, "-debuginfo")
}

// sameRootedPath allows for a merged /usr, where /lib is a link to /usr/lib.
func sameRootedPath(a, b string) bool {
	unmerged := func(path string) string { return strings.TrimPrefix(strings.TrimPrefix(path, "/"), "usr/") }
	return unmerged(a) == unmerged(b)
}
