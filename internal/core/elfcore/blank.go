package elfcore

import (
	"bytes"
	"debug/elf"
	"io"

	"corestack/internal/memory"
	"corestack/internal/secret"
)

// blankedAtOnce bounds the memory that blanking takes.
const blankedAtOnce = 1 << 20

// contents returns what a segment holds, less its secrets. Read-only memory stays as it is, since files are checked against it.
func (c *cutter) contents(segment elf.ProgHeader) io.Reader {
	isReadOnly := segment.Type == elf.PT_LOAD && segment.Flags&elf.PF_W == 0
	if c.secrets == nil || isReadOnly {
		return c.file.Section(segment.Off, segment.Filesz)
	}
	return &blanker{cutter: c, segment: segment}
}

// blanker reads one segment a piece at a time.
type blanker struct {
	*cutter
	segment elf.ProgHeader
	// done is how much of the segment has been blanked, and ready what is left of the last piece.
	done  uint64
	ready bytes.Reader
}

func (b *blanker) Read(p []byte) (int, error) {
	if b.ready.Len() == 0 && b.done < b.segment.Filesz {
		piece, err := b.nextPiece()
		if err != nil {
			return 0, err
		}
		b.ready.Reset(piece)
	}
	return b.ready.Read(p)
}

func (b *blanker) nextPiece() ([]byte, error) {
	size := min(blankedAtOnce, b.segment.Filesz-b.done)
	// A copy of a secret may run across either end of the piece.
	before := min(secret.Reach, b.done)
	after := min(secret.Reach, b.segment.Filesz-b.done-size)
	start := b.done - before
	data := make([]byte, before+size+after)
	if _, err := io.ReadFull(b.file.Section(b.segment.Off+start, uint64(len(data))), data); err != nil {
		return nil, err
	}
	if b.segment.Type == elf.PT_NOTE {
		b.blankNotes(memory.Block{Start: b.segment.Off + start, Data: data})
	} else {
		b.secrets.Eraser.Erase(data)
		b.secrets.Patch(memory.Block{Start: b.segment.Vaddr + start, Data: data})
	}
	b.done += size
	return data[before:][:size], nil
}

// blankNotes takes a block whose addresses are offsets in the file. Registers hold parts of the strings that were last worked on.
func (b *blanker) blankNotes(block memory.Block) {
	b.secrets.Eraser.Erase(block.Data)
	for _, field := range b.secrets.NotedCommands {
		block.Overwrite(field)
	}
}
