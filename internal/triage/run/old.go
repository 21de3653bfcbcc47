package run

import (
	"fmt"
	"os"
	"path/filepath"

	"corestack/internal/core/load"
)

// sparePrefix starts the second names.
const sparePrefix = ".corestack-"

// oldCore is one that was there before the command started, and has a second name until it ends.
type oldCore struct{ path, spare string }

// protect keeps the kernel from destroying a file that is there already, if it is a core or may have the next one's name.
func (k *keeper) protect(path string) {
	h := k.historyOf(path)
	if h.others > 0 {
		return // two roots hold it
	}
	h.others++
	isAtRisk := k.canRepeat && (!k.hasFreeText || load.IsCore(path))
	if !isAtRisk {
		return
	}
	spare := filepath.Join(filepath.Dir(path), fmt.Sprintf("%s%d-%s", sparePrefix, os.Getpid(), filepath.Base(path)))
	// A link leaves it in place, for a test that reads it.
	if os.Link(path, spare) != nil {
		if os.Rename(path, spare) != nil {
			return // then the kernel cannot remove it either
		}
		h.others--
		h.sawCore = true
	}
	k.old = append(k.old, oldCore{path: path, spare: spare})
}

// restoreOld puts back each old file whose name a new core has taken. One that the command itself removed or replaced stays so.
func (k *keeper) restoreOld() {
	for _, old := range k.old {
		if !k.historyOf(old.path).sawCore {
			_ = os.Remove(old.spare) // it was only a second name
			continue
		}
		target := old.path
		if _, err := os.Lstat(target); err == nil {
			target = freeName(target)
		}
		_ = os.Rename(old.spare, target) // if it cannot be, it keeps its second name
	}
}
