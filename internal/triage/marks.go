package triage

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"sync"

	"corestack/internal/core/load"
	"corestack/internal/core/unpack"
	"corestack/internal/core/zostext"
)

func contentsOf(file *load.File) *io.SectionReader {
	return io.NewSectionReader(file, 0, int64(file.Size))
}

func textOf(file *load.File) io.Reader { return zostext.UncheckedReader(contentsOf(file)) }

// marks are what tells our JSON from any other, wherever they stand in a file and whatever else has happened to it.
type marks struct {
	hasSignature bool
	// batchKeys are those of a batch that were seen. A batch with no bug in it has little else.
	batchKeys map[string]bool
}

func (m marks) hasVersion() bool { return m.batchKeys[versionKey] }

func (m marks) areOurs() bool {
	const fewestKeys = 4
	return m.hasSignature || len(m.batchKeys) >= fewestKeys
}

const versionKey = `"schema_version"`

// batchPatterns has the keys of a batch, each with the start of its value. Other tools' results have the same words, with counts.
var batchPatterns = sync.OnceValue(func() map[string]*regexp.Regexp {
	patterns := map[string]*regexp.Regexp{
		versionKey: regexp.MustCompile(versionKey),
		`"digest"`: regexp.MustCompile(`"digest"\s*:\s*"[0-9a-f]{16}"`),
	}
	for _, key := range []string{`"groups"`, `"skipped"`, `"failed"`, `"warnings"`} {
		patterns[key] = regexp.MustCompile(key + `\s*:\s*\[`)
	}
	return patterns
})

var quotedID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"id":\s*"v1:[0-9a-f]{12}"`) })

// marksIn holds only a little of a text at a time, and stops when it is sure.
func marksIn(text io.Reader) (marks, error) {
	const pieceSize, overlap = 64 << 10, 64
	found := marks{batchKeys: map[string]bool{}}
	pieces := bufio.NewReaderSize(text, pieceSize)
	for {
		piece, err := pieces.Peek(pieceSize)
		for key, pattern := range batchPatterns() {
			if !found.batchKeys[key] && bytes.Contains(piece, []byte(key)) && pattern.Match(piece) {
				found.batchKeys[key] = true
			}
		}
		if bytes.Contains(piece, []byte(`"v1:`)) && quotedID().Match(piece) {
			found.hasSignature = true
		}
		isSure := found.hasVersion() && found.areOurs()
		if isSure || errors.Is(err, io.EOF) {
			return found, nil
		}
		if err != nil {
			return found, err
		}
		_, _ = pieces.Discard(pieceSize - overlap) // it is buffered
	}
}

func extensionOf(path string) string { return filepath.Ext(load.PlainName(path)) }

// hasJSONName allows for the suffix of a compressor.
func hasJSONName(path string) bool { return extensionOf(path) == ".json" }

func isCutOff(err error) bool { return errors.Is(err, io.ErrUnexpectedEOF) }

// brokenJSON says what is wrong with a file that is named as JSON and is none. A shard can end up so with none of its marks left.
func brokenJSON(file *load.File) error {
	const checkedSize = 1 << 20
	if !hasJSONName(file.Path) {
		return nil
	}
	text, err := io.ReadAll(io.LimitReader(textOf(file), checkedSize))
	if err != nil {
		return err
	}
	isWhole := len(text) < checkedSize
	text = bytes.TrimSpace(text)
	if len(text) == 0 {
		return errors.New("it is empty")
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	for err == nil {
		err = decoder.Decode(new(json.RawMessage))
	}
	// Files of settings often have comments and spare commas.
	isRelaxedJSON := !isCutOff(err) && (text[0] == '{' || text[0] == '/')
	isCutByUs := isCutOff(err) && !isWhole
	isLongObject := isCutByUs && text[0] == '{' && decoder.InputOffset() == 0
	if isLongObject && endsInFirstValue(file) {
		return err
	}
	if errors.Is(err, io.EOF) || isCutByUs || isRelaxedJSON {
		return nil
	}
	return err
}

// endsInFirstValue finds a long report that was cut before its marks, which come late if its keys were sorted.
func endsInFirstValue(file *load.File) bool {
	return isCutOff(newSavedDecoder(textOf(file), otherLimits).SkipValue())
}

// mayBeSaved spares a large binary file the search for marks.
func mayBeSaved(file *load.File) bool {
	if file.Kind != load.Other {
		return false
	}
	if hasJSONName(file.Path) {
		return true
	}
	isSmall := file.Size < uint64(unpack.Unquestioned)
	return !file.IsArchive() && (isSmall || unpack.MayBeText(contentsOf(file)))
}
