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

// MayShowFailure reports whether a file is worth reading whole. A build's log can have a possible sign by chance,
// and to read a text whole takes several times its size in memory. So the chunk that has such a sign is read first.
func MayShowFailure(source zostext.Source) (bool, error) {
	// A chunk in EBCDIC may lack the ends of its lines, and so cannot be read alone.
	return searchFile(source, mayShowFailure, possibleSigns().finds)
}

func mayShowFailure(text string) bool {
	return possibleSigns().finds(text) && (certainSigns().finds(text) || yieldsAnything(text))
}

// StreamShowsFailure is for what can be read only once, such as a member of an archive.
func StreamShowsFailure(stream io.Reader) (bool, error) {
	return anyChunk(zostext.UncheckedReader(stream), func(chunk []byte) bool {
		return mayShowFailure(string(chunk)) || hasInEBCDIC(chunk, ebcdic.Default.Table(), certainSigns().finds)
	})
}

// ShowsFailure reports whether a file certainly tells of a failure on z/OS.
func ShowsFailure(source zostext.Source) (bool, error) {
	return searchFile(source, certainSigns().finds, certainSigns().finds)
}

// finds reports whether a text that has not been cleaned has one of the signs.
func (s *searcher) finds(text string) bool {
	const noBreakSpace = "\u00a0"
	_, sign := s.next(strings.ReplaceAll(text, noBreakSpace, " "), 0)
	return sign.found()
}

// yieldsAnything reports whether a part of a text gives a traceback or a failure, or is of a report that is not read.
func yieldsAnything(part string) bool {
	p := newParser()
	source := zostext.Source{File: io.NewSectionReader(strings.NewReader(part), 0, int64(len(part)))}
	_ = zostext.EachLine(source, false, p.addLine) // a string can always be read
	p.finish()
	return p.otherReport != "" || len(joinAccounts(p.accounts).incidents) > 0
}

// searchFile tests a file's chunks as Unicode, and then as EBCDIC. It holds only a little of the file at a time.
func searchFile(source zostext.Source, inUnicode, inEBCDIC func(text string) bool) (bool, error) {
	found, err := anyChunk(zostext.UncheckedReader(source.FromStart()), func(chunk []byte) bool {
		return inUnicode(string(chunk))
	})
	if found || err != nil {
		return found, err
	}
	return anyChunk(source.FromStart(), func(chunk []byte) bool {
		return hasInEBCDIC(chunk, source.Page, inEBCDIC)
	})
}

func hasInEBCDIC(chunk []byte, page *ebcdic.Table, hasSign func(text string) bool) bool {
	return hasEBCDICMessage(chunk) && hasSign(strings.ReplaceAll(page.Decode(chunk), "\u0085", "\n"))
}

// The chunks of a search overlap by more than a message with its location, or a row of a traceback, so that each is whole in one of them.
const (
	chunkSize    = 256 << 10
	chunkOverlap = 16 << 10
)

// chunkReaders are used again, since clearing a new one takes longer than searching a small file.
var chunkReaders sync.Pool

// anyChunk reports whether some chunk of the input passes a test.
func anyChunk(r io.Reader, test func([]byte) bool) (bool, error) {
	buffered, isUsed := chunkReaders.Get().(*bufio.Reader)
	if !isUsed {
		buffered = bufio.NewReaderSize(nil, chunkSize)
	}
	defer chunkReaders.Put(buffered)
	buffered.Reset(r)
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
