package zosdump

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"

	"corestack/internal/core"
)

// modules lists what the job's tasks loaded, and the modules added to the link pack area since the IPL.
func (j *job) modules() core.LoadModules {
	var found core.LoadModules
	// Several tasks can have loaded one module.
	isAdded := map[uint64]bool{}
	add := func(cde uint64) {
		if cde != 0 && !isAdded[cde] {
			isAdded[cde] = true
			found = append(found, j.extents(cde)...)
		}
	}

	visited := map[uint64]bool{}
	for _, task := range j.tasks {
		jobStepTCB := j.Pointer(task.TCB, tcbJobStepTCB)
		for cde := range j.chain(j.Pointer(jobStepTCB, tcbJobPack), cdeNext, visited) {
			add(cde)
		}
		for lle := range j.chain(j.Pointer(task.TCB, tcbLoadList), lleNext, visited) {
			add(j.Pointer(lle, lleCDE))
		}
	}
	for cde := range j.chain(j.Pointer(j.fromPSA(psaCVT), cvtLPAQueue), cdeNext, visited) {
		add(cde)
	}

	slices.SortStableFunc(found, func(a, b core.LoadModule) int { return cmp.Compare(a.Start, b.Start) })
	j.nameDLLs(found)
	return found
}

// chain yields the blocks of a linked list, and adds them to visited. It stops at a block that is there already,
// so that a loop ends, and a list that tasks share is followed once.
func (j *job) chain(first, nextOffset uint64, visited map[uint64]bool) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for block := first; block != 0 && !visited[block]; block = j.Pointer(block, nextOffset) {
			visited[block] = true
			if !yield(block) {
				return
			}
		}
	}
}

// extents returns the pieces of storage that a CDE's module lies in. An alias has none of its own.
func (j *job) extents(cde uint64) []core.LoadModule {
	const (
		// maxExtents is far more than a module has, so a greater count is damage.
		maxExtents = 16
		// aboveTheBar is what the system stores for an address that needs more than 31 bits.
		aboveTheBar = 0x7ffffbad
	)
	name := j.Name(cde+cdeName, nameSize)
	list := j.Pointer(cde, cdeExtentList)
	count := j.Field(list, extentListCount, 4)
	if !j.hasExtentList(cde) || count > maxExtents {
		return nil
	}
	var found []core.LoadModule
	extentListAddresses := extentListLengths + count*pointerSize
	for i := range count {
		// Pointer drops the top bit, which in a length is a flag.
		size := j.Pointer(list, extentListLengths+i*pointerSize)
		start := j.Pointer(list, extentListAddresses+i*pointerSize)
		isUnused := size == 0 || start == 0
		isBelowTheBar := start != aboveTheBar && start+size <= theBar
		if isUnused || !isBelowTheBar {
			continue
		}
		entry := j.Pointer(cde, cdeEntryPoint) &^ cdeEntryIs64Bit
		found = append(found, core.LoadModule{Name: name, Start: start, End: start + size, Entry: entry})
	}
	return found
}

func (j *job) hasExtentList(cde uint64) bool {
	isAlias := j.Field(cde, cdeAttributes, 1)&cdeIsAlias != 0
	return !isAlias && j.Field(cde, cdeAttributes2, 1)&cdeHasExtentList != 0
}

// nameDLLs gives their paths to the modules that came from UNIX files. Language Environment lists those, and the CDEs do not.
func (j *job) nameDLLs(modules core.LoadModules) {
	for _, task := range j.tasks {
		for _, env := range task.Environments {
			for _, dll := range env.DLLs(j.Storage) {
				module := modules.At(dll.Address)
				isPath := strings.Contains(dll.Name, "/")
				if module != nil && isPath {
					module.Name = path.Base(dll.Name)
					module.Path = dll.Name
				}
			}
		}
	}
}
