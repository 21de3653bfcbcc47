package ceedump

import (
	"bufio"
	"errors"
	"io"

	"corestack/internal/ebcdic"
)

// A sign is a few words that show a failure, whether or not its details can be read.
// Signs are also looked for in text that has not been cleaned.

// anyBlanks includes the no-break space of web pages.
const anyBlanks = `[\s\x{a0}]+`

// These signs are messages that state a failure.
const (
	// consoleMessage takes in the id of the condition, so that this does not count as a second sign.
	consoleMessage = `(?-i:CEE0374C` + anyBlanks + `CONDITION\s*=\s*(?P<consoleID>` + messageID + `))`
	// severeMessage needs a blank after the id, which tells a message from a mere mention of it.
	severeMessage = `(?-i:(?P<id>(?:CEE|IGZ|IBM|EDC|FOR|AFH)\d{4}[SC]|CEE5207E))` + anyBlanks
	// stepAbend is the pair of messages with which the system reports that a step abended.
	stepAbend = `IEF450I[^\n]*?ABEND[= ]S(?P<system450>[0-9A-F]{3}) U(?P<user450>\d{4})` +
		`|IEF472I[^\n]*?SYSTEM=(?P<system472>[0-9A-F]{3}) USER=(?P<user472>\d{4})`
	cicsAbend          = `DFHAC22[03]6|DFHSR0001|DFHAP0001`
	faultAnalyzerAbend = `IDI0002I`
	ipcsSymptomString  = `(?-i:AB/[SU][0-9A-F]{4}\b)`

	statedFailure         = consoleMessage + `|` + severeMessage + `|` + stepAbend + `|` + cicsAbend + `|` + faultAnalyzerAbend + `|` + ipcsSymptomString
	statedFailureKeywords = "CEE#### IGZ#### IBM#### EDC#### FOR#### AFH#### IEF4 DFH IDI0 AB/"
)

// These signs are parts of a dump.
const (
	dumpHeading      = `CEE3DMP|CEE3845I|IEA995I`
	completionCode   = `(?-i:COMPLETION` + anyBlanks + `CODE\s*=)`
	tracebackHeading = `DSA` + anyBlanks + `(?:Entry` + anyBlanks + `E\b|Addr` + anyBlanks + `(?:Program|E\b))`
	tracebackRowEnd  = signedOffset + `[^\n]*\s(?-i:Call|Exception)`
	twoTracebackRows = tracebackRowEnd + `\s*\n[^\n]*` + tracebackRowEnd + `\b`
)

const (
	certainSign         = statedFailure + `|` + dumpHeading + `|` + completionCode + `|` + tracebackHeading + `|` + twoTracebackRows
	certainSignKeywords = statedFailureKeywords + " CEE3DMP IEA995I COMPLETION DSA +00###"
)

var (
	certainSigns = newKeywordPattern(certainSign, certainSignKeywords)
	// possibleSigns make a file worth reading, but texts that show no failure have them too.
	possibleSigns = newKeywordPattern(certainSign+`|`+messageID+`|`+signedOffset, certainSignKeywords+" -00###")
)

// MayShowFailure reports whether a file is worth reading whole.
func MayShowFailure(file *io.SectionReader, page *ebcdic.Table) (bool, error) {
	return searchFile(file, page, possibleSigns)
}

// ShowsFailure reports whether a file certainly tells of a failure on z/OS.
func ShowsFailure(file *io.SectionReader, page *ebcdic.Table) (bool, error) {
	return searchFile(file, page, certainSigns)
}

// searchFile looks for signs in Unicode, and then in EBCDIC. It holds only a little of the file at a time.
func searchFile(file *io.SectionReader, page *ebcdic.Table, signs keywordPattern) (bool, error) {
	fromStart := func() io.Reader { return io.NewSectionReader(file, 0, file.Size()) }
	found, err := anyChunk(unicodeReader(fromStart()), func(chunk []byte) bool {
		return signs.occursIn(string(chunk))
	})
	if found || err != nil {
		return found, err
	}
	return anyChunk(fromStart(), func(chunk []byte) bool {
		return hasEBCDICMessage(chunk) && signs.occursIn(page.Decode(chunk))
	})
}

// The chunks of a search overlap by more than a sign's length, so that each sign is whole in one of them.
const (
	chunkSize    = 64 << 10
	chunkOverlap = 1 << 10
)

// anyChunk reports whether some chunk of the input passes a test.
func anyChunk(r io.Reader, test func([]byte) bool) (bool, error) {
	buffered := bufio.NewReaderSize(r, chunkSize)
	for {
		chunk, err := buffered.Peek(chunkSize)
		switch {
		case test(chunk):
			return true, nil
		case errors.Is(err, io.EOF):
			return false, nil
		case err != nil:
			return false, err
		}
		_, _ = buffered.Discard(chunkSize - chunkOverlap) // It cannot fail, since the bytes are buffered.
	}
}
