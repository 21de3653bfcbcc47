package zos_test

import (
	"bytes"
	"slices"
	"testing"

	"corestack/internal/core"
	"corestack/internal/ebcdic"
	"corestack/internal/format/mvs"
	"corestack/internal/memory"
	"corestack/internal/module/catalog"
	"corestack/internal/target/zos"
	"corestack/tools/fixture"
)

func TestAnObjectIsComparedWithThePagesThatAreDumped(t *testing.T) {
	const start = 0x20000
	text := bytes.Repeat([]byte("\x18\x12\x58\x20\xd0\x04\x07\xfe"), 2*mvs.PageSize/8)
	relocated := slices.Clone(text[:mvs.PageSize])
	copy(relocated[0x100:], "\x00\x02\x00\x40")
	for name, test := range map[string]struct {
		firstPage []byte
		isUsed    bool
	}{
		"with an address filled in": {firstPage: relocated, isUsed: true},
		"with its code moved":       {firstPage: text[2:][:mvs.PageSize]},
	} {
		dumped := &mvs.Storage{Reader: memory.Block{Start: start, Data: test.firstPage}}
		space := &core.AddressSpace{Storage: dumped, Code: dumped, Modules: core.LoadModules{{Name: "PAYROLL", Start: start, End: start + uint64(len(text))}}}
		dir := t.TempDir()
		fixture.Write(t, fixture.ProgramObject("PAYROLL", text), dir, "payroll")

		warnings := zos.AddObjects(space, catalog.New([]string{dir}, ebcdic.Default))
		hasSecondPage := space.Code.Holds(start+mvs.PageSize, "\x18\x12")
		if hasSecondPage != test.isUsed || (len(warnings) == 0) != test.isUsed || space.Modules[0].IsUnproved {
			t.Errorf("%s: used: %t, with the warnings %v", name, hasSecondPage, warnings)
		}
		if space.Storage.Dumped(start + mvs.PageSize) {
			t.Errorf("%s: the object passes for dumped storage", name)
		}
	}
}
