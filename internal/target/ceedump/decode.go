package ceedump

import (
	"bytes"
	"slices"

	"corestack/internal/core/zostext"
	"corestack/internal/ebcdic"
	"corestack/internal/report"
)

// These characters are the same in every EBCDIC code page.
const (
	ebcdicZero = 0xf0
	ebcdicNine = 0xf9
)

// decodeLines calls use for each line of a file that is not empty, in UTF-8, until that returns false.
func decodeLines(source zostext.Source, use func(line string) bool) error {
	isEBCDIC, err := anyChunk(source.FromStart(), hasEBCDICMessage)
	if err != nil {
		return report.CannotRead(err)
	}
	return zostext.EachLine(source, isEBCDIC, use)
}

// hasEBCDICMessage looks for the start of a dump, or for the id of a message that can tell of a failure.
func hasEBCDICMessage(data []byte) bool {
	for _, id := range ebcdicKeywords() {
		if bytes.Contains(data, id) {
			return true
		}
	}
	for _, facility := range [...]string{"CEE", "IGZ", "IBM", "EDC"} {
		if hasEBCDICMessageFrom(facility, data) {
			return true
		}
	}
	return false
}

// hasEBCDICMessageFrom looks for an id such as CEE3204S: the facility, four digits and a letter for the severity.
func hasEBCDICMessageFrom(facility string, data []byte) bool {
	const digitCount = 4
	prefix := []byte(ebcdic.Eyecatcher(facility))
	severities := []byte(ebcdic.Eyecatcher("IWESC"))
	for {
		_, rest, found := bytes.Cut(data, prefix)
		if !found || len(rest) <= digitCount {
			return false
		}
		digits := rest[:digitCount]
		isNumber := slices.Min(digits) >= ebcdicZero && slices.Max(digits) <= ebcdicNine
		if isNumber && slices.Contains(severities, rest[digitCount]) {
			return true
		}
		data = rest
	}
}
