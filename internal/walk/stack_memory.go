package walk

import (
	"debug/elf"

	"corestack/internal/core"
	"corestack/internal/report"
)

var errReadOnly = report.BadFrame.Because("the last frame's return address would lie in read-only memory, which is no stack")

// stackMemory is a dump's memory, as a walk reads it. Dumps leave out code and constants, so a damaged frame
// pointer that leads there would otherwise look like a stack that the dump lacks.
type stackMemory struct{ dump *core.Dump }

// Read implements memory.Reader.
func (s stackMemory) Read(p []byte, addr uint64) error {
	err := s.dump.Memory.Read(p, addr)
	if err == nil {
		return nil
	}
	if mapping, _ := s.dump.Mappings.At(addr); mapping.Permissions&(elf.PF_R|elf.PF_W) == elf.PF_R {
		return errReadOnly
	}
	return err
}
