//go:build integration

package integration

import (
	"bytes"
	"path/filepath"

	"corestack/internal/core"
	"corestack/internal/disk"
	"corestack/internal/format/object"
	"corestack/internal/memory"
	"corestack/internal/module"
	"corestack/tools/fixture"
)

// copyInto copies a file. Without CFI, no reader can find its unwind tables.
func (t target) copyInto(destination, path string, withCFI bool) {
	data := fixture.Read(t, path)
	if file, err := object.Parse(data); err == nil && !withCFI {
		if header, ok := file.EHFrameHeader(); ok && !file.DebugOnly() {
			data[fileOffset(file, header)] = 0 // its version
		}
		hideARMIndex(file, data)
		for _, name := range []string{".eh_frame\x00", ".debug_frame\x00"} {
			data = bytes.ReplaceAll(data, []byte(name), []byte("_"+name[1:]))
		}
	}
	fixture.Write(t, data, destination)
}

func fileOffset(file *object.File, addr uint64) int {
	for _, load := range file.Loads {
		if addr-load.Vaddr < load.Filesz {
			return int(load.Off + addr - load.Vaddr)
		}
	}
	return 0
}

// mappingsOf lists a file's segments as a core would.
func mappingsOf(file *object.File, bias uint64) (mappings []core.FileMapping) {
	for _, load := range file.Loads {
		slack := load.Off % 4096
		mappings = append(mappings, core.FileMapping{
			Start: bias + load.Vaddr - slack, End: bias + load.Vaddr + load.Filesz, Offset: load.Off - slack, Path: "/" + filepath.Base(file.Path),
		})
	}
	return mappings
}

// withoutCFI returns a process that holds one file, at its link addresses, with no unwind tables and no debug file.
func (t target) withoutCFI(file *object.File) *module.Set {
	root := t.TempDir()
	t.copyInto(filepath.Join(root, filepath.Base(file.Path)), file.Path, false)
	modules, err := module.NewSet(&core.Dump{Arch: t.cpu, Memory: memory.Block{}, Files: mappingsOf(file, 0), Process: core.Process{Entry: file.Entry}}, module.Options{Sysroot: disk.Root(root)})
	t.check(err)
	t.Cleanup(modules.Close)
	if modules.All[0].File() == nil {
		t.Fatal(modules.All[0].Warnings(false))
	}
	return modules
}
