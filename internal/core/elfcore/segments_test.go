package elfcore

import (
	"debug/elf"
	"strings"
	"testing"

	"corestack/internal/core"
)

func TestSegmentWithDamagedSizeHidesNoOther(t *testing.T) {
	s := &segments{file: core.NewPagedFile(strings.NewReader("ab"), 2)}
	s.add(elf.ProgHeader{Type: elf.PT_LOAD, Vaddr: 0x1000, Memsz: 1 << 40, Off: 0, Filesz: 1})
	s.add(elf.ProgHeader{Type: elf.PT_LOAD, Vaddr: 0x2000, Memsz: 1, Off: 1, Filesz: 1})
	got := make([]byte, 3)
	for i, addr := range []uint64{0x1000, 0x2000, 0x1000} {
		if err := s.Read(got[i:i+1], addr); err != nil {
			t.Errorf("at %#x: %v", addr, err)
		}
	}
	if string(got) != "aba" {
		t.Errorf("read %q", got)
	}
}
