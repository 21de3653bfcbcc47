package render

import (
	"fmt"
	"strconv"

	"corestack/internal/report"
)

// operands writes a line for each that the failing instruction has in storage.
func (t *textWriter) operands(list []report.Operand) {
	for _, operand := range list {
		line := fmt.Sprintf("  operand at %v%s", operand.Address, t.operandBytes(operand))
		if operand.NotPacked != "" {
			line += t.alarm.Sprint(", not packed decimal: " + Printable(notPackedWords(operand)))
		}
		t.line(line)
	}
}

func (t *textWriter) operandBytes(operand report.Operand) string {
	const maxDigits = 64
	switch {
	case operand.Length == 0:
		return ""
	case operand.Bytes == "":
		return ": not in the dump"
	case len(operand.Bytes) > maxDigits && !t.raw:
		return fmt.Sprintf(": %s... (%d bytes)", Printable(operand.Bytes[:maxDigits]), operand.Length)
	}
	return ": " + Printable(operand.Bytes)
}

func notPackedWords(operand report.Operand) string {
	switch operand.NotPacked {
	case report.IsBlanks:
		return "it is blanks"
	case report.IsLowValues:
		return "it is low values"
	case report.IsHighValues:
		return "it is high values"
	case report.IsPackedBlanks:
		return "it is what blanks become when they are packed"
	case report.IsText:
		return "it reads as the text " + strconv.Quote(operand.Text)
	case report.HasBadDigit:
		return "a digit is above 9"
	case report.HasBadSign:
		return "it does not end in a sign"
	}
	return string(operand.NotPacked)
}
