package ceedump

import (
	"encoding/hex"
	"math"
	"strconv"
	"strings"
)

// Rows of storage are most of a dump, and the characters in them could be mistaken for a heading or a message.
// So they are taken out first, and a mark stands in the text for each batch of rows. They look like these:
//
//	+0010 000000002737CE06  0D760700 E3009022 0094A701 0080A784  |....T....mx...xd|
//	+0020 000000002737CE16 - +00003F 000000002737CE35             same as above
//	0AC000   5C5CC7D6 40404040 00000000 00000000    90ECD00C 0DC050D0 C07641D0 C07258B1   ***GO    ..........}..{&}{..}{...*

// storageTag starts a mark. A cleaned text has no NUL of its own.
const storageTag = "\x00ROWS"

var storageMark = newKeywordPattern(`\x00ROWS(?P<batch>\d+)`, storageTag)

// readStorageMark gives a batch of rows to the report that prints them.
func (p *parser) readStorageMark(m message) {
	owner := p.currentIncident().storage
	if p.listing != nil {
		owner = p.listing.dump.storage
	}
	batch, _ := strconv.Atoi(m.heading.group("batch")) // startBatch wrote it.
	owner.batch = batch
	owner.add(p.rows.takeBatch(batch)...)
}

// maxRowBytes is the most that one row shows.
const maxRowBytes = 32

// rowReader finds the rows among a text's lines.
type rowReader struct {
	batches   [][]run
	isInBatch bool
	runCount  int
	// found has the runs that are in no batch yet.
	found []run

	// rowStart and row are the last row's address and bytes. isOpen says that more of them may be on the next line.
	rowStart uint64
	row      []byte
	isOpen   bool
	// lacksLastBar says that the last row's characters may go on on the next line.
	lacksLastBar bool
}

// take reads a line if it is a row or the rest of one, and reports whether it is.
func (r *rowReader) take(line string) bool {
	wasOpen := r.isOpen
	lackedLastBar := r.lacksLastBar
	r.isOpen = false
	r.lacksLastBar = false
	if r.takeRowOfLE(line) || r.takeRowOfListing(line) {
		return true
	}
	if wasOpen && r.takeWords(line) {
		return true
	}
	if !strings.HasSuffix(line, "|") {
		return false
	}
	// Other programs show storage between bars too.
	isRestOfCharacters := lackedLastBar && len(strings.TrimSpace(line)) <= maxRowBytes+len("|")
	return isRestOfCharacters || strings.Count(line, "|") >= 2
}

// takeRowOfLE finds a row by its offset and its address, since a log may have put anything before them.
func (r *rowReader) takeRowOfLE(line string) bool {
	if strings.IndexByte(line, '+') < 0 && strings.IndexByte(line, '-') < 0 {
		return false
	}
	for word, rest := nextWord(line); word != ""; word, rest = nextWord(rest) {
		if !isRowOffset(word) {
			continue
		}
		address, contents := nextWord(rest)
		if !isAddress(address) {
			continue
		}
		start := uint64(addressOrZero(address))
		if r.takeRepeat(start, len(address), contents) {
			return true
		}
		if first, _ := nextWord(contents); isHex(first) {
			r.rowStart = start
			r.row = r.row[:0]
			return r.takeWords(contents)
		}
	}
	return false
}

// isRowOffset reports whether a word is a sign and 4 or 6 digits. The offsets in a traceback have 8.
func isRowOffset(word string) bool {
	hasSign := word[0] == '+' || word[0] == '-'
	if !hasSign {
		return false
	}
	digits := strings.TrimLeft(word, "+-") // A job log puts its own plus sign first.
	return (len(digits) == 4 || len(digits) == 6) && isHex(digits)
}

// takeWords adds to the last row. It reports whether the text is words of storage, their characters, or both.
func (r *rowReader) takeWords(text string) bool {
	words, characters, hasBar := strings.Cut(text, "|")
	known := len(r.row)
	isCut := false
	for word, rest := nextWord(words); word != ""; word, rest = nextWord(rest) {
		if !isHex(word) || len(word) > digits31Bit || isCut {
			r.row = r.row[:known]
			return false
		}
		// Only the last word of a block is short, so any other short one has been cut.
		isCut = len(word) < digits31Bit
		isWhole := !isCut || hasBar && len(word)%2 == 0
		if isWhole && len(r.row) < maxRowBytes {
			r.row, _ = hex.AppendDecode(r.row, []byte(word)) // The word is hex.
		}
	}
	r.addBytes(r.rowStart+uint64(known), r.row[known:])
	r.isOpen = !hasBar && !isCut
	r.lacksLastBar = hasBar && !strings.HasSuffix(characters, "|")
	return true
}

// takeRepeat reads the rest of a line that stands for more rows like the last, and reports whether it is one.
func (r *rowReader) takeRepeat(start uint64, addressWidth int, text string) bool {
	dash, text := nextWord(text)
	offset, text := nextWord(text)
	if dash != "-" || offset == "" || !isRowOffset(offset) {
		return false
	}
	address, _ := nextWord(text)
	last := uint64(addressOrZero(address))
	isWhole := len(address) == addressWidth && last >= start && last < math.MaxUint64
	followsWholeRow := len(r.row) > 0 && r.rowStart+uint64(len(r.row)) == start
	if isWhole && followsWholeRow {
		r.addRun(run{start: start, length: last + 1 - start, data: append([]byte(nil), r.row...)})
	}
	return true
}

// takeRowOfListing reads a row of a SYSUDUMP or SYSABEND. The bytes of a short one are left out, since only its columns would place them.
func (r *rowReader) takeRowOfListing(line string) bool {
	const oldAddressWidth = 6
	if !strings.HasSuffix(line, "*") {
		return false
	}
	words, characters, _ := strings.Cut(line, " *")
	fields := strings.Fields(words)
	if len(fields) < 2 || characters == "" {
		return false
	}
	address := fields[0]
	// Carriage control can stand before the address.
	if len(address)%2 == 1 && !strings.Contains(address, "_") {
		address = address[1:]
	}
	isOldAddress := len(address) == oldAddressWidth && isHex(address)
	data, err := hex.DecodeString(strings.Join(fields[1:], ""))
	if err != nil || !isOldAddress && !isAddress(address) {
		return false
	}
	if len(data) == maxRowBytes {
		r.addBytes(uint64(addressOrZero(address)), data)
	}
	return true
}

// addBytes extends the last run if it can, so that a long block takes little more room than its bytes.
func (r *rowReader) addBytes(start uint64, data []byte) {
	const maxRunBytes = 32 << 10
	length := uint64(len(data))
	if length == 0 || start > math.MaxUint64-length {
		return
	}
	if last := r.lastRun(); last != nil {
		isPlain := last.length == uint64(len(last.data))
		if isPlain && last.end() == start && last.length < maxRunBytes {
			last.data = append(last.data, data...)
			last.length += length
			return
		}
	}
	r.addRun(run{start: start, length: length, data: append([]byte(nil), data...)})
}

// lastRun returns nil if the batch has none yet.
func (r *rowReader) lastRun() *run {
	if len(r.found) == 0 {
		return nil
	}
	return &r.found[len(r.found)-1]
}

func (r *rowReader) addRun(added run) {
	r.runCount++
	if !r.hasTooManyRuns() {
		r.found = append(r.found, added)
	}
}

func (r *rowReader) hasTooManyRuns() bool { return r.runCount > maxStorageRuns }

// startBatch returns a mark if the last line is the first of its batch to hold any storage.
func (r *rowReader) startBatch() (mark string, isNew bool) {
	if r.isInBatch || len(r.found) == 0 {
		return "", false
	}
	r.isInBatch = true
	r.batches = append(r.batches, nil)
	return storageTag + strconv.Itoa(len(r.batches)), true
}

// endBatch is called for a line that is no row.
func (r *rowReader) endBatch() {
	if r.isInBatch {
		r.batches[len(r.batches)-1] = r.found
		r.found = nil
		r.isInBatch = false
	}
}

// takeBatch returns the runs of a batch that has ended, and forgets them.
func (r *rowReader) takeBatch(number int) []run {
	runs := r.batches[number-1]
	r.batches[number-1] = nil
	return runs
}
