package ceedump

import (
	"strconv"
	"strings"

	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// These are the parts of patterns that match the values which z/OS prints.
const (
	hexAddress   = `(?:[0-9A-F]{8}_?[0-9A-F]{8}|[0-9A-F]{8})\b`
	signedOffset = `[+-](?:[0-9A-F]{16}|[0-9A-F]{8})\b`
	// hexWord is four bytes. A value that has a fixed number of digits must have them all, since a cut one would read as another.
	hexWord = `[0-9A-F]{8}\b`
	// wholePSW has 16 or 8 bytes.
	wholePSW = `(?:(?:[0-9A-F]{8}[\s_]*){3}|[0-9A-F]{8}[\s_]*)` + hexWord
	// systemName is that of a job, a step, a program or a transaction.
	systemName = `[\w@#$]+`
	// messageKeywords are those of messageID, for newKeywordPattern.
	messageKeywords = "CEE#### IGZ#### IBM#### EDC#### FOR#### AFH####"
	// messageID is the id of a message from LE or one of its languages: a facility, a number and a severity.
	messageID = `(?-i:(?:CEE|IGZ|IBM|EDC|FOR|AFH)\d{4}[IWESC])\b`
)

// An address or an offset is printed with one of these numbers of hex digits.
const (
	digits31Bit = 8
	digits64Bit = 16
)

// noName is what LE prints for a name that it does not know.
const noName = "** NoName **"

// knownOrEmpty drops what LE prints for a value that it lacks.
func knownOrEmpty(text string) string {
	if strings.HasPrefix(text, noName[:len("** ")]) || strings.Trim(text, "*") == "" {
		return ""
	}
	return strings.Clone(text) // A part of a long text would keep all of that in memory.
}

// parseAddress returns nil if text is not a hex number, as when it is empty or is asterisks.
func parseAddress(text string) *report.Address {
	if text == "" {
		return nil
	}
	value, err := strconv.ParseUint(strings.ReplaceAll(text, "_", ""), 16, 64)
	if err != nil {
		return nil
	}
	return new(report.Address(value))
}

func addressOrZero(text string) report.Address {
	if value := parseAddress(text); value != nil {
		return *value
	}
	return 0
}

// parseOffset returns nil unless text is a sign and 8 or 16 hex digits.
func parseOffset(text string) *report.Offset {
	if len(text) != 1+digits31Bit && len(text) != 1+digits64Bit {
		return nil
	}
	sign := text[0]
	if sign != '+' && sign != '-' {
		return nil
	}
	magnitude := parseAddress(text[1:])
	if magnitude == nil {
		return nil
	}
	value := report.Offset(*magnitude)
	if sign == '-' {
		value = -value
	}
	return &value
}

// parseHexOffset returns nil unless text is hex digits, of any number.
func parseHexOffset(text string) *report.Offset {
	if value := parseAddress(text); value != nil {
		return new(report.Offset(*value))
	}
	return nil
}

// parseFrameNumber returns zero if text is not the number of a frame. LE counts frames from 1.
func parseFrameNumber(text string) int {
	const maxBits = 24
	if text == "" || text[0] < '0' || text[0] > '9' {
		return 0
	}
	base := 10
	// Old releases print the number like an address.
	if len(text) == digits31Bit && strings.HasPrefix(text, "0000") {
		base = 16
	}
	number, err := strconv.ParseUint(text, base, maxBits)
	if err != nil {
		return 0
	}
	return int(number)
}

// parsePSW reads a PSW of 8 or 16 bytes, whose words may have blanks or underscores between them.
// It returns false for none, and for the first half of a long one.
func parsePSW(text string) (mvs.PSW, bool) {
	// shortForm is PSW bit 12, which is set only in the 8-byte form. The system clears it in some that it prints, but those have an address.
	const shortForm, addressBits = 1 << 51, 1<<31 - 1
	digits := strings.ReplaceAll(text, "_", "")
	digits = strings.Join(strings.Fields(digits), "")
	if len(digits) == 2*digits64Bit {
		mask := addressOrZero(digits[:digits64Bit])
		address := addressOrZero(digits[digits64Bit:])
		return mvs.LongPSW(uint64(mask), uint64(address)), true
	}
	value := uint64(addressOrZero(digits))
	isWhole := value&shortForm != 0 || value&addressBits != 0
	return mvs.ShortPSW(value), isWhole
}

// isDecimal reports whether a word has nothing but digits.
func isDecimal(word string) bool {
	return strings.Trim(word, "0123456789") == ""
}

// isHex reports whether a word has nothing but hex digits in capitals, as z/OS prints them.
func isHex(word string) bool {
	for i := range len(word) {
		if !isHexDigit[word[i]] {
			return false
		}
	}
	return word != ""
}

// isHexDigit is a table because storage mixes digits and letters at random, so a CPU cannot predict a test of two ranges.
var isHexDigit = [256]bool{
	'0': true, '1': true, '2': true, '3': true, '4': true, '5': true, '6': true, '7': true,
	'8': true, '9': true, 'A': true, 'B': true, 'C': true, 'D': true, 'E': true, 'F': true,
}

// isAddress reports whether a word is a whole address, of 31 or 64 bits.
func isAddress(word string) bool {
	if high, low, isSplit := strings.Cut(word, "_"); isSplit {
		return len(high) == digits31Bit && len(low) == digits31Bit && isHex(high) && isHex(low)
	}
	return (len(word) == digits31Bit || len(word) == digits64Bit) && isHex(word)
}

// nextWord splits off the first word of a line.
func nextWord(line string) (word, rest string) {
	start := 0
	for start < len(line) && line[start] == ' ' {
		start++
	}
	word, rest, _ = strings.Cut(line[start:], " ")
	return word, rest
}
