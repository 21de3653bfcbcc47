//go:build integration

package integration

import (
	"debug/elf"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"corestack/internal/format/object"
)

var armCall = regexp.MustCompile(`^blx?(eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?$`)

// isThumb goes by an instruction's bytes in objdump's listing, which has Thumb's in halfwords.
func (t target) isThumb(listedBytes string) bool {
	firstUnit, _, _ := strings.Cut(listedBytes, " ")
	return t.Arch == "arm" && len(firstUnit) == 4
}

// listableLibrary returns a library that objdump can list. Debian's for Arm lack the symbols that mark each
// instruction set and the data among them, so there it is a program that holds all of the static library.
func (t target) listableLibrary(name string) string {
	if t.Arch != "arm" {
		return t.library(name)
	}
	base, _, _ := strings.Cut(name, ".")
	path := filepath.Join(t.TempDir(), base)
	t.tool("gcc", "-static", "-o", path, "-Wl,--whole-archive", t.library(base+".a"), "-Wl,--no-whole-archive,-z,muldefs,--unresolved-symbols=ignore-all", "-lm")
	return path
}

// strippedLibrary is listableLibrary without its symbols.
func (t target) strippedLibrary(name string) string {
	path := t.listableLibrary(name)
	if t.Arch != "arm" {
		return path
	}
	t.tool("strip", path, "-o", path+stripped)
	return path + stripped
}

// hideARMIndex takes .ARM.exidx out of the program headers in data, which is the whole file.
func hideARMIndex(file *object.File, data []byte) {
	const headerSize = 32
	i := slices.IndexFunc(file.Progs, func(p elf.ProgHeader) bool { return p.Type == elf.PT_ARM_EXIDX })
	if i >= 0 && file.Machine == elf.EM_ARM {
		const headersAt = 28 // e_phoff
		header := data[int(file.Order.Uint32(data[headersAt:]))+i*headerSize:]
		clear(header[:headerSize])
	}
}
