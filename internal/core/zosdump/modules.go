package zosdump

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"corestack/internal/core"
	"corestack/internal/format/mvs"
)

// modules lists what the job's tasks loaded, and the modules added to the link pack area since the IPL.
func (j *job) modules() core.LoadModules {
	var found core.LoadModules
	seen := map[uint64]bool{0: true}
	add := func(cde uint64) {
		if !seen[cde] {
			seen[cde] = true
			found = append(found, j.extents(cde)...)
		}
	}
	walked := map[uint64]bool{0: true}
	walk := func(block uint64, visit func(uint64)) {
		for ; !walked[block]; block = j.Pointer(block, 0) {
			walked[block] = true
			visit(block)
		}
	}
	for _, task := range j.tasks {
		const loadList, jobPack, jobStep = 0x24, 0x2c, 0x7c
		walk(j.Pointer(j.Pointer(task.TCB, jobStep), jobPack), add)
		walk(j.Pointer(task.TCB, loadList), func(element uint64) { add(j.Pointer(element, 4)) })
	}
	walk(j.Pointer(j.fromPSA(psaCVT), 0xbc), add)

	slices.SortStableFunc(found, func(a, b core.LoadModule) int { return cmp.Compare(a.Start, b.Start) })
	j.nameDLLs(found)
	return found
}

// extents decodes a contents directory entry. An alias has none of its own.
func (j *job) extents(cde uint64) []core.LoadModule {
	const alias, hasExtents, maxExtents, aboveTheBar = 0x04, 0x20, 16, 0x7ffffbad
	name, list := j.Name(cde+8, 8), j.Pointer(cde, 0x14)
	count := j.Field(list, 4, 4)
	if j.Field(cde, 0x1c, 1)&alias != 0 || j.Field(cde, 0x1d, 1)&hasExtents == 0 || count > maxExtents {
		return nil
	}
	var found []core.LoadModule
	for i := range count {
		size, start := j.Pointer(list, 8+4*i), j.Pointer(list, 8+4*(count+i))
		if size != 0 && start != 0 && start != aboveTheBar && start+size <= 1<<mvs.Mode31 {
			found = append(found, core.LoadModule{Name: name, Start: start, End: start + size, Entry: j.Pointer(cde, 0x10) &^ 1})
		}
	}
	return found
}

// nameDLLs names the modules that came from UNIX files, which the system's own list does not.
func (j *job) nameDLLs(modules core.LoadModules) {
	for _, task := range j.tasks {
		for _, env := range task.Environments {
			for _, dll := range env.DLLs(j.Storage) {
				if m := modules.At(dll.Address); m != nil && strings.Contains(dll.Name, "/") {
					m.Name, m.Path = path.Base(dll.Name), dll.Name
				}
			}
		}
	}
}
