//go:build integration

package integration

import (
	"debug/elf"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/format/object"
	"corestack/internal/memory"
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

// armMode reads a stub's reply with all the registers as a thread's note is read. It has them in the same order.
func (s *stub) armMode(reply []byte) arch.Mode {
	var context arch.Context
	words := &memory.Words{Layout: s.cpu.Layout, Reader: memory.Block{Data: reply}}
	s.check(s.cpu.Ports[arch.Linux].Thread.Read(s.cpu, words, 0, words, &context))
	return context.Mode
}

// armCallReturnsTo returns zero unless a step was a call, which no listing of a stripped library can
// show. It was one if it went elsewhere, and left the address of the next instruction in the link register.
func (t target) armCallReturnsTo(before, after arch.Context, code []byte) uint64 {
	const firstWide = 0xe800
	next := before.PC + 4
	if before.InThumb && t.cpu.Order.Uint16(code) < firstWide {
		next = before.PC + 2
	}
	if after.PC == next || after.Regs.Value[t.cpu.Link]&^1 != next {
		return 0
	}
	return next
}
