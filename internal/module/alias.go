package module

import "debug/elf"

// An alias is a second mapping of code that a module already has. V8 maps its builtins
// again, beside its generated code. An alias has its original's file, with a bias of its own.

// linkAliases gives each module that is a lone mapping from the middle of a file the module that loaded that file.
func (s *Set) linkAliases() {
	var loaded map[string]*Module
	for _, m := range s.All {
		if len(m.mappings) > 1 || m.mappings[0].Offset == m.offset || m.IsMain {
			continue
		}
		if loaded == nil {
			loaded = s.loadedByPath()
		}
		m.original = loaded[m.Path]
	}
}

func (s *Set) loadedByPath() map[string]*Module {
	loaded := map[string]*Module{}
	for _, m := range s.All {
		if m.mappings[0].Offset == 0 && loaded[m.Path] == nil {
			loaded[m.Path] = m
		}
	}
	return loaded
}

// resolveAlias takes the original's file, if the mapping shows code of it.
func (m *Module) resolveAlias() {
	original, mapping := m.original, m.mappings[0]
	file := original.File()
	m.buildID = original.buildID
	if file == nil || m.disproved[file.Path] != nil {
		return
	}
	for _, load := range file.Loads {
		overlaps := mapping.Offset < load.Off+load.Filesz && load.Off < mapping.Offset+mapping.End-mapping.Start
		if load.Flags&elf.PF_X == 0 || !overlaps {
			continue
		}
		m.file = file
		m.bias = (mapping.Start - mapping.Offset) - (load.Vaddr - load.Off)
		m.match = original.match
		m.rejected = original.rejected
		m.doubt = original.doubt
		m.inDump = original.inDump
		m.forced = original.forced
		return
	}
}
