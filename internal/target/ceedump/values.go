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
	if strings.EqualFold(text, noName) || strings.Trim(text, "*") == "" {
		return ""
	}
	return text
}

// parseAddress returns nil if text is not a hex number, as when it is empty or is asterisks.
func parseAddress(text string) *report.Address {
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

// parseFrameNumber returns zero if text is not the number of a frame. LE counts frames from 1.
func parseFrameNumber(text string) int {
	const maxBits = 24
	number, err := strconv.ParseUint(text, 10, maxBits)
	if err != nil {
		return 0
	}
	return int(number)
}

// parsePSW reads a PSW of 8 or 16 bytes, whose words may have blanks or underscores between them.
func parsePSW(text string) mvs.PSW {
	digits := strings.NewReplacer("_", "", " ", "").Replace(text)
	if len(digits) == 2*digits64Bit {
		mask := addressOrZero(digits[:digits64Bit])
		address := addressOrZero(digits[digits64Bit:])
		return mvs.LongPSW(uint64(mask), uint64(address))
	}
	return mvs.ShortPSW(uint64(addressOrZero(digits)))
}

// isDecimal reports whether a word has nothing but digits.
func isDecimal(word string) bool {
	return strings.Trim(word, "0123456789") == ""
}
