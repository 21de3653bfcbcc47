package module

// CodeOf returns where the function starts that a pointer stands for. It differs from the pointer where that leads to a descriptor.
func (s *Set) CodeOf(pointer uint64) uint64 {
	if m := s.withFile(pointer); m != nil {
		return m.file.CodeOf(pointer-m.bias) + m.bias
	}
	return pointer
}

// EntryCode returns the program's first instruction. The dump's entry point may be that of a descriptor.
func (s *Set) EntryCode() uint64 {
	if !s.dump.Arch.MayHaveDescriptors {
		return s.entry
	}
	if m := s.Main; m != nil && m.File() != nil && !m.forced {
		return m.file.EntryCode() + m.bias
	}
	return s.entryCodeInDump()
}

// entryCodeInDump is EntryCode by the dump alone. It looks for no file, and so serves before the program is known.
func (s *Set) entryCodeInDump() uint64 {
	holder, _ := s.dump.Mappings.At(s.entry)
	if !s.dump.Arch.MayHaveDescriptors || holder.IsExecutable() {
		return s.entry
	}
	code, err := s.words().At(s.entry, 0)
	if target, _ := s.dump.Mappings.At(code); err != nil || !target.IsExecutable() {
		return s.entry
	}
	return code
}
