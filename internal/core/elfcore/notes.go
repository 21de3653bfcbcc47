package elfcore

import (
	"debug/elf"
	"strconv"
	"strings"

	"corestack/internal/core"
	"corestack/internal/format/elfraw"
	"corestack/internal/memory"
)

// note is a note whose contents are still in the file: most bytes of a core's
// notes are vector registers, which are never needed.
type note struct {
	owner string
	// thread is the id that the BSDs put after an @ in the owner.
	thread uint64
	kind   elf.NType
	file   *core.PagedFile
	extent
}

// maxNoteSize is well above the kernel's limit for the largest, the file list.
const maxNoteSize = 64 << 20

func (n note) data() []byte {
	data, err := n.file.Available(n.offset, min(n.size, maxNoteSize))
	if err != nil {
		return nil
	}
	return data
}

// listNotes returns the notes that are entirely in the file, and whether that is all of them.
func listNotes(file *core.PagedFile, layout memory.Layout, segments []extent) (notes []note, whole bool) {
	const maxOwnerSize, maxNotes = 32, 20 * core.MaxThreads
	whole = true
	var head [elfraw.NoteHeaderSize + maxOwnerSize]byte
	var listed uint64 // damaged headers may list the same bytes many times over
	for _, segment := range segments {
		end := segment.offset + segment.size
		for at := segment.offset; at+elfraw.NoteHeaderSize <= end; {
			available := head[:min(uint64(len(head)), file.Size-min(at, file.Size))]
			if file.Read(available, at) != nil {
				return notes, false
			}
			c := layout.Cursor(available)
			header := elfraw.ParseNoteHeader(&c)
			owner, thread, ofThread := strings.Cut(memory.Text(c.Bytes(header.NameSize)), "@")
			n := note{owner: owner, kind: header.Type, file: file}
			if ofThread {
				n.thread, _ = strconv.ParseUint(thread, 10, 32) // zero, as for the process, if it is damaged
			}
			n.offset, n.size = at+elfraw.NoteHeaderSize+elfraw.NotePadded(header.NameSize), header.DataSize
			next := n.offset + elfraw.NotePadded(n.size)
			if listed += next - at; c.Err() != nil || n.owner == "" || n.offset+n.size > min(end, file.Size) || listed > file.Size || len(notes) == maxNotes {
				whole = false
				break
			}
			notes, at = append(notes, n), next
		}
	}
	return notes, whole
}

func countOf(notes []note, kind elf.NType) (count int) {
	for i := range notes {
		if notes[i].kind == kind {
			count++
		}
	}
	return count
}
