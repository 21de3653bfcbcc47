package ceedump

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"sync"

	"corestack/internal/core/zostext"
	"corestack/internal/ebcdic"
)

// A sign is a few words that show a failure, whether or not its details can be read.
// Signs are looked for in text that has not been cleaned, so that a large file of another kind is not parsed.

const (
	// severeMessage needs a blank after the id, which tells a message from a mere mention of it.
	severeMessage = `(?-i:(?:CEE|IGZ|IBM|EDC|FOR|AFH)\d{4}[SC]|CEE5207E)\s`
	// twoTracebackRows starts at the first row's status, which is much rarer than an offset.
	twoTracebackRows = `(?-i:Call|Exception)\s*\n[^\n]*` + signedOffset + `[^\n]*\s(?-i:Call|Exception)\b`
	// systemID is for the messages whose headings are long enough for a log's prefix to fall inside them.
	systemID = `(?-i:IEA995I|CEE3DMP)`
)

// certainSigns prove that a file tells of a failure, or holds a dump.
var certainSigns = sync.OnceValue(func() *searcher {
	patterns := headingsOf(func(k kind) bool { return k.provesFailure })
	others := newKeywordPattern(severeMessage+`|`+twoTracebackRows, messageKeywords+" CALL EXCEPTION")
	return newSearcher(append(patterns, others))
})

// possibleSigns make a file worth reading, but texts that show no failure have them too.
var possibleSigns = sync.OnceValue(func() *searcher {
	others := newKeywordPattern(messageID+`|`+systemID+`|`+signedOffset, messageKeywords+" CEE3DMP IEA9 +00 -00")
	return newSearcher(append([]*keywordPattern{others, ipcsReport}, certainSigns().patterns...))
})

// ebcdicKeywords show that a file is in EBCDIC. They are the keywords of the certain signs that are too long to occur by chance.
var ebcdicKeywords = sync.OnceValue(func() [][]byte {
	const shortest = len("IEA995I")
	var keywords [][]byte
	for _, k := range certainSigns().patterns {
		for _, keyword := range k.keywords {
			if len(keyword) >= shortest && !strings.Contains(keyword, "#") {
				keywords = append(keywords, []byte(ebcdic.Eyecatcher(keyword)))
			}
		}
	}
	return append(keywords, []byte(ebcdic.Eyecatcher(" AB/S0")), []byte(ebcdic.Eyecatcher(" AB/U")))
})

// MayShowFailure reports whether a file is worth reading whole.
func MayShowFailure(source zostext.Source) (bool, error) {
	return searchFile(source, possibleSigns())
}

// ShowsFailure reports whether a file certainly tells of a failure on z/OS.
func ShowsFailure(source zostext.Source) (bool, error) {
	return searchFile(source, certainSigns())
}

// searchFile looks for signs in Unicode, and then in EBCDIC. It holds only a little of the file at a time.
func searchFile(source zostext.Source, signs *searcher) (bool, error) {
	const noBreakSpace = "\u00a0"
	hasSign := func(text string) bool {
		_, sign := signs.next(strings.ReplaceAll(text, noBreakSpace, " "), 0)
		return sign.found()
	}
	found, err := anyChunk(zostext.UnicodeReader(source.FromStart()), func(chunk []byte) bool {
		return hasSign(string(chunk))
	})
	if found || err != nil {
		return found, err
	}
	return anyChunk(source.FromStart(), func(chunk []byte) bool {
		return hasEBCDICMessage(chunk) && hasSign(strings.ReplaceAll(source.Page.Decode(chunk), "\u0085", "\n"))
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
