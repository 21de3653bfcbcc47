package ceedump

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"sync"

	"corestack/internal/ebcdic"
	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// A sign is a few words that show a failure, whether or not its details can be read.

const (
	blank = `[\s\x{a0}]+`
	// severeMessage is an id that starts a message, and is not just mentioned.
	severeMessage = `(?-i:((?:CEE|IGZ|IBM|EDC|FOR|AFH)\d{4}[SC]|CEE5207E))` + blank
	// These are from the system, when a step ends; and from CICS, Fault Analyzer and IPCS.
	stepAbend  = `IEF450I[^\n]*?ABEND[= ]S([0-9A-F]{3}) U(\d{4})|IEF472I[^\n]*?SYSTEM=([0-9A-F]{3}) USER=(\d{4})`
	otherAbend = `DFHAC22[03]6|DFHSR0001|DFHAP0001|IDI0002I|(?-i:AB/[SU][0-9A-F]{4}\b)`

	statedFailure      = severeMessage + `|` + stepAbend + `|` + otherAbend
	statedFailureWords = "CEE#### IGZ#### IBM#### EDC#### FOR#### AFH#### IEF4 DFH IDI0 AB/"

	certainSign = statedFailure + `|CEE3DMP|CEE3845I|IEA995I|(?-i:COMPLETION` + blank + `CODE\s*=)|DSA` + blank + `(?:Entry` + blank + `E\b|Addr` + blank + `(?:Program|E\b))|` +
		offset + `[^\n]*\s(?-i:Call|Exception)\s*\n[^\n]*` + offset + `[^\n]*\s(?-i:Call|Exception)\b`
	certainSignWords = statedFailureWords + " CEE3DMP IEA995I COMPLETION DSA +00###"
)

var (
	certainSigns = sync.OnceValue(func() marks { return newMarks(certainSign, certainSignWords) })
	// Possible signs make a file worth reading, but other texts have them too.
	possibleSigns = sync.OnceValue(func() marks { return newMarks(certainSign+`|`+messageID+`|`+offset, certainSignWords+" -00###") })
)

// MayShowFailure reports whether a file is worth reading whole.
func MayShowFailure(file *io.SectionReader, page *ebcdic.Table) (bool, error) {
	return search(file, page, possibleSigns())
}

// ShowsFailure reports whether a file certainly tells of a failure on z/OS.
func ShowsFailure(file *io.SectionReader, page *ebcdic.Table) (bool, error) {
	return search(file, page, certainSigns())
}

// search holds only a little of the file at a time.
func search(file *io.SectionReader, page *ebcdic.Table, wanted marks) (bool, error) {
	fromStart := func() io.Reader { return io.NewSectionReader(file, 0, file.Size()) }
	found, err := anyPiece(unicodeReader(fromStart()), func(piece []byte) bool { return wanted.find(string(piece), 1) != nil })
	if found || err != nil {
		return found, err
	}
	return anyPiece(fromStart(), func(piece []byte) bool { return hasEBCDICMessage(piece) && wanted.find(page.Decode(piece), 1) != nil })
}

// anyPiece tests pieces that overlap by more than a sign's length.
func anyPiece(r io.Reader, test func([]byte) bool) (bool, error) {
	const pieceSize, overlap = 64 << 10, 1 << 10
	pieces := bufio.NewReaderSize(r, pieceSize)
	for {
		piece, err := pieces.Peek(pieceSize)
		switch {
		case test(piece):
			return true, nil
		case errors.Is(err, io.EOF):
			return false, nil
		case err != nil:
			return false, err
		}
		_, _ = pieces.Discard(pieceSize - overlap) // it is buffered
	}
}

// maxListed bounds the signs in a warning.
const maxListed = 20

// wrappers are the messages that only pass on another's failure.
var wrappers = []string{le.Unhandled, "CEE0374C", "CEE3322C"}

// unreadSigns returns those in the text that no failure which was read accounts for.
func (p *parser) unreadSigns(text string, failures int) (unread []string) {
	note := func(sign string) {
		if len(unread) < maxListed && !slices.Contains(unread, sign) {
			unread = append(unread, sign)
		}
	}
	counts := map[string]int{}
	for _, m := range newMarks(statedFailure, statedFailureWords).find(text, maxMarks) {
		sign, id := m.groups[0], m.groups[1]
		system, user := m.groups[2]+m.groups[4], m.groups[3]+m.groups[5]
		switch {
		case id != "":
			if !p.readIDs[id] && !slices.Contains(wrappers, id) {
				note(id)
			}
		case system != "":
			code := "S" + system
			if system == "000" {
				code = "U" + user
			}
			if !p.accountsFor(code) {
				note("abend " + code)
			}
		default:
			// These have no detail that LE's account shares, but each failure gives only one of a kind.
			counts[sign]++
			if counts[sign] > failures {
				note(sign)
			}
		}
	}
	return unread
}

// accountsFor reports whether a step's abend is that of a failure that was read, or is how LE ends such a one.
func (p *parser) accountsFor(code string) bool {
	if mvs.ParseAbend(code, "").IsFromLE() && len(p.readIDs) > 0 {
		return true
	}
	return p.readAbends[code]
}

func unreadWarning(what string) report.Warning {
	return report.UnreadFailure.Warn("the text shows a failure that could not be read (%s); save the whole of the job's output, with no line cut short", what)
}
