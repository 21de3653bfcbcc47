// Package listing reads what IBM's COBOL compilers, assemblers and binder print about a program on z/OS.
// One text may hold any number of those, among other things, as a job's output does.
//
// Each kind has a reader that is shown every line, and takes the rows that follow its own headings.
package listing

import (
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"
)

// MaxRows bounds the source lines, instructions and sections that are kept of one text.
const MaxRows = 2_000_000

// Markers are texts of which every listing and every map has one, even if its lines are wrapped.
var Markers = []string{"PL SL", "HEXLOC", "Addr1", "ADDR1", "M O D U L E", "MAIN_EP"}

// Contents is what one text holds.
type Contents struct {
	Programs []*Program
	Maps     []*Map
	// IsCut says that the text has more than MaxRows. What was being read at that point is left out.
	IsCut bool
}

// collector is what the readers share.
type collector struct {
	Contents
	rows int
}

// Parse reads a text. It goes through the lines twice, so they must start again each time.
func Parse(lines iter.Seq[string]) Contents {
	var found collector
	cobol := cobolReader{collector: &found}
	assembler := assemblerReader{collector: &found}
	binder := binderReader{collector: &found}
	for line := range unwrapped(lines) {
		line = withoutMachineControl(line)
		// A heading of one kind ends what the others were reading, in case that was cut short.
		switch {
		case cobol.readHeading(line):
			assembler.finish()
			binder.finish()
		case assembler.readHeading(line):
			cobol.finish()
			binder.finish()
		case binder.readHeading(line):
			cobol.finish()
			assembler.finish()
		default:
			cobol.readRow(line)
			assembler.readRow(line)
			binder.readRow(line)
		}
		if found.rows > MaxRows {
			found.IsCut = true
			return found.Contents
		}
	}
	cobol.finish()
	assembler.finish()
	binder.finish()
	return found.Contents
}

// withoutMachineControl blanks a printer's command in the first column, which some data sets have in place of an ASA character.
func withoutMachineControl(line string) string {
	first, size := utf8.DecodeRuneInString(line)
	if size == 0 || first >= ' ' && first <= '~' {
		return line
	}
	return " " + line[size:]
}

// parseHex takes up to eight digits, in capitals.
func parseHex(word string) (uint64, bool) {
	if strings.Trim(word, "0123456789ABCDEF") != "" {
		return 0, false
	}
	value, err := strconv.ParseUint(word, 16, 32)
	return value, err == nil
}

// parseDecimal takes digits alone.
func parseDecimal(word string) (int, bool) {
	if word == "" || strings.Trim(word, "0123456789") != "" {
		return 0, false
	}
	value, err := strconv.ParseInt(word, 10, 32)
	return int(value), err == nil
}

// columns returns the characters of a line from first up to limit, as far as it has them.
func columns(line string, first, limit int) string {
	start, count := len(line), 0
	for at := range line {
		if count == first {
			start = at
		}
		if count == limit {
			return line[start:at]
		}
		count++
	}
	return line[start:]
}
