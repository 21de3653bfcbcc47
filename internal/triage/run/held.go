package run

import (
	"debug/elf"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"

	"corestack/internal/disk"
	"corestack/internal/format/elfraw"
	"corestack/internal/report"
)

// history is what happened at one path.
type history struct {
	// held are the files that were opened there, and may be cores. An open file outlasts its name.
	held []*heldFile
	// removals counts the files that were removed there, and others those that were there and were no new cores.
	removals, others int
	sawCore          bool
}

type heldFile struct {
	*os.File
	info   fs.FileInfo
	isCore bool
	// program is the one that the core is of, once it is open. sizeRead is how large the core was when that was last looked for.
	program  *os.File
	sizeRead int64
}

func (k *keeper) historyOf(path string) *history {
	if k.files[path] == nil {
		k.files[path] = &history{}
	}
	return k.files[path]
}

// catch takes hold of a file that has appeared.
func (k *keeper) catch(path string) {
	file, info, err := disk.OpenRegular(path)
	if err != nil {
		return // if it is gone, its removal is counted
	}
	h := k.historyOf(path)
	if h.holds(info) {
		file.Close()
		return
	}
	h.held = append(h.held, &heldFile{File: file, info: info})
	k.identify(path)
}

// identify looks at the files at path whose first bytes had not been written yet. Only a core is moved: core.o matches core.%e too.
func (k *keeper) identify(path string) {
	h := k.historyOf(path)
	for _, held := range slices.Clone(h.held) {
		header, isEmpty := headerOf(held.File)
		if isEmpty {
			continue
		}
		if !held.isCore && header.Type != elf.ET_CORE {
			held.Close()
			h.release(held)
			h.others++
			continue
		}
		if !held.isCore {
			held.isCore, h.sawCore = true, true
			if k.canRepeat {
				k.moveAside(path, held)
			}
		}
		// This comes last, since the next core may replace one that has not been moved.
		held.holdProgram(header)
	}
}

// headerOf returns the zero header for a file that is not ELF.
func headerOf(file *os.File) (header elfraw.Header, isEmpty bool) {
	head := make([]byte, elfraw.MaxHeaderSize)
	n, _ := file.ReadAt(head, 0) // the kernel writes the header at once
	header, _ = elfraw.ParseHeader(head[:n])
	return header, n == 0
}

// adopt takes the rescuer's cores that are not held already.
func (k *keeper) adopt(cores []*heldFile) {
	for _, core := range cores {
		if k.holdsAnywhere(core.info) {
			core.Close()
			continue
		}
		h := k.historyOf(core.Name())
		h.held = append(h.held, core)
		h.sawCore = true
	}
}

func (k *keeper) holdsAnywhere(info fs.FileInfo) bool {
	for _, h := range k.files {
		if h.holds(info) {
			return true
		}
	}
	return false
}

func (h *history) holds(info fs.FileInfo) bool {
	return slices.ContainsFunc(h.held, func(held *heldFile) bool { return os.SameFile(held.info, info) })
}

func (h *history) release(file *heldFile) {
	h.held = slices.DeleteFunc(h.held, func(held *heldFile) bool { return held == file })
}

// moveAside is safe while the kernel is still writing.
func (k *keeper) moveAside(path string, core *heldFile) {
	aside := freeName(path)
	if !core.isAt(path) {
		return // it is still held
	}
	err := os.Rename(path, aside)
	if err != nil || !core.isAt(aside) {
		return // the next core may have taken its name meanwhile
	}
	k.historyOf(path).release(core)
	moved := k.historyOf(aside)
	moved.held = append(moved.held, core)
}

func (f *heldFile) isAt(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && os.SameFile(info, f.info)
}

// freeName returns path with the first number after it that names no file.
func freeName(path string) string {
	for number := 1; ; number++ {
		name := fmt.Sprint(path, ".", number)
		if _, err := os.Lstat(name); err != nil {
			return name
		}
	}
}

// settle copies back the cores that were removed while they were held, and counts those that never were.
func (k *keeper) settle() (problems []report.Failure) {
	for _, path := range slices.Sorted(maps.Keys(k.files)) {
		k.identify(path)
	}
	for _, path := range slices.Sorted(maps.Keys(k.files)) {
		h := k.files[path]
		lost := h.removals - h.others
		for _, held := range h.held {
			kept := path
			if held.isCore && isUnlinked(held.File) {
				lost--
				kept = placeForCopy(path)
				if err := disk.ReplaceWith(kept, io.NewSectionReader(held, 0, math.MaxInt64)); err != nil {
					problems = append(problems, problem(report.LostCore, "the core %s was removed, and could not be copied back (%v); check the free space", path, err))
				}
			}
			_ = held.restoreProgram(kept) // without it, the report says that the program is missing, and is weak
			held.Close()
		}
		// Other files can have had the name, unless the pattern leaves no room for that.
		onlyCoresHadIt := h.sawCore || !k.hasFreeText && isDirectory(filepath.Dir(path))
		if lost > 0 && onlyCoresHadIt {
			problems = append(problems, problem(report.LostCore,
				"%d of the cores at %s were replaced or removed before they could be moved aside; put %%p in kernel.core_pattern", lost, path))
		}
	}
	return problems
}

// placeForCopy is beside a core's old path, or in the current directory if that one is gone.
func placeForCopy(path string) string {
	if !isDirectory(filepath.Dir(path)) {
		path = filepath.Base(path)
	}
	return freeName(path)
}
