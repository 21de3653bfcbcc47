package secret

import "bytes"

const (
	// pieceSize is the length of the pieces that a value is looked for by. A shorter value is too common to look for.
	pieceSize = 8
	// shortestPart is how much of a longer value must be there to count as a copy of it.
	shortestPart = 12
	// Reach is how many bytes on either side of a byte decide whether it is erased.
	Reach = shortestPart
)

type piece [pieceSize]byte

// Eraser overwrites the copies of some values in memory. It finds parts of them too, since
// string functions leave those in vector registers and on the stack.
type Eraser struct {
	pieces map[piece]bool
	// short are the values that are less than shortestPart long, and so count only when whole.
	short map[string]bool
	// isUsed says which bytes occur in any value, which spares most of memory the look-up.
	isUsed [256]bool
}

// NewEraser returns one that erases nothing yet.
func NewEraser() *Eraser { return &Eraser{pieces: map[piece]bool{}, short: map[string]bool{}} }

// Add makes the eraser look for a value.
func (e *Eraser) Add(value string) {
	if len(value) < shortestPart {
		e.short[value] = true
	}
	for i := range len(value) {
		e.isUsed[value[i]] = true
	}
	for i := 0; i+pieceSize <= len(value); i++ {
		e.pieces[piece([]byte(value[i:i+pieceSize]))] = true
	}
}

// Spare makes the eraser leave a text alone, even if a value that was added before shares a part with it.
func (e *Eraser) Spare(text string) {
	for i := 0; i+pieceSize <= len(text); i++ {
		delete(e.pieces, piece([]byte(text[i:i+pieceSize])))
	}
}

// Erase puts asterisks in place of the copies in data.
func (e *Eraser) Erase(data []byte) {
	var copies []span
	usedInARow := 0
	for i, b := range data {
		usedInARow++
		if !e.isUsed[b] {
			usedInARow = 0
		}
		start, end := i+1-pieceSize, i+1
		if usedInARow < pieceSize || !e.pieces[piece(data[start:end])] {
			continue
		}
		if last := len(copies) - 1; last >= 0 && start <= copies[last].end {
			copies[last].end = end
		} else {
			copies = append(copies, span{start: start, end: end})
		}
	}
	for _, c := range copies {
		if part := data[c.start:c.end]; len(part) >= shortestPart || e.holdsShortValue(part) {
			copy(part, bytes.Repeat([]byte("*"), len(part)))
		}
	}
}

func (e *Eraser) holdsShortValue(part []byte) bool {
	for start := range part {
		for end := start + pieceSize; end <= len(part); end++ {
			if e.short[string(part[start:end])] {
				return true
			}
		}
	}
	return false
}
