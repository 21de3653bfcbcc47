package module

import (
	"debug/elf"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
)

// A run is the mappings of one file that follow each other in a dump's list. Most runs with code are one module each.
type run []core.FileMapping

// addListed makes modules of the runs that have code.
func (s *Set) addListed() {
	for files := s.dump.Files; len(files) > 0; {
		next := s.firstRun(files)
		files = files[len(next):]
		switch {
		case !slices.ContainsFunc(next, s.isCode):
		case s.dump.OS != arch.Linux || s.isOrdinary(next):
			s.All = append(s.All, newModule(s, next))
		default:
			s.addMembers(next)
		}
	}
}

// firstRun ends where the file changes, is loaded anew, or has its code mapped again.
// A segment need not have an offset of its own: lld packs several into one page.
func (s *Set) firstRun(files []core.FileMapping) run {
	hasCode, pastStart := false, false
	// These are the offsets of the code so far.
	var codeStart, codeEnd uint64
	for i, file := range files {
		isLoadedAnew := hasCode && pastStart && file.Offset == 0
		if file.Path != files[0].Path || isLoadedAnew {
			return files[:i]
		}
		if s.isCode(file) {
			repeatsCode := file.Offset > 0 && file.Offset >= codeStart && file.Offset < codeEnd
			if repeatsCode && s.liesApart(files[i-1], file) {
				return files[:i]
			}
			if !hasCode {
				codeStart = file.Offset
			}
			codeEnd = max(codeEnd, file.Offset+file.End-file.Start)
			hasCode = true
		}
		mapping, _ := s.dump.Mappings.At(file.Start)
		pastStart = pastStart || file.Offset > 0 && mapping.Permissions != 0
	}
	return files
}

// liesApart tells an alias from a segment that shares a page of the file with the code, as executable data may.
func (s *Set) liesApart(previous, file core.FileMapping) bool {
	// No linker leaves a larger gap between two segments by default.
	const maxGap = 4 << 20
	mapping, _ := s.dump.Mappings.At(file.Start)
	return !mapping.IsWritable() && file.Start-previous.End > maxGap
}

func (s *Set) isCode(file core.FileMapping) bool {
	first, listed := s.dump.Mappings.Index(file.Start)
	if !listed {
		return true // gcore lists no segment for code that it did not dump
	}
	last := first
	if s.dump.OffsetsUnknown {
		last, _ = s.dump.Mappings.Index(file.End - 1)
	}
	return slices.ContainsFunc(s.dump.Mappings[first:max(first, last+1)], core.Mapping.IsExecutable)
}

func (s *Set) isWritable(file core.FileMapping) bool {
	mapping, _ := s.dump.Mappings.At(file.Start)
	return mapping.IsWritable()
}

// isOrdinary reports whether a run looks as a loader leaves an ELF file: its first page, its code, and then its data.
// Any other run may be a copy of some file's code, or hold libraries that lie inside an archive.
func (s *Set) isOrdinary(mappings run) bool {
	codeAt := slices.IndexFunc(mappings, s.isCode)
	if codeAt < 0 || mappings[0].Offset != 0 {
		return false
	}
	rest := mappings[codeAt+1:]
	dataAt := slices.IndexFunc(rest, func(file core.FileMapping) bool { return file.Offset > 0 && s.isWritable(file) })
	if dataAt < 0 {
		return false
	}
	isLaterCode := func(file core.FileMapping) bool { return s.isCode(file) && !s.isWritable(file) }
	if slices.ContainsFunc(rest[dataAt:], isLaterCode) {
		return false
	}
	// The first mapping may also be an archive that was read as data.
	code := mappings[codeAt]
	return code.Start-code.Offset == mappings[0].Start || s.hasHeaderAt(mappings[0].Start)
}

// hasHeaderAt reports whether the dump shows an ELF file to start at addr.
func (s *Set) hasHeaderAt(addr uint64) bool {
	var magic [len(elf.ELFMAG)]byte
	return s.dump.Memory.Read(magic[:], addr) == nil && string(magic[:]) == elf.ELFMAG
}
