package glib

import (
	"strings"

	"corestack/internal/lang"
	"corestack/internal/report"
)

// explainAssertion reads the text that g_assertion_message keeps for debuggers: "DOMAIN:ERROR:FILE:LINE:FUNCTION: TEXT".
func (l library) explainAssertion(frame lang.Frame) lang.Explanation {
	explanation := lang.Explanation{Kind: report.Assert}
	variable, ok := l.Modules.At(frame.Lookup).Variable("__glib_assert_msg")
	if !ok {
		return explanation
	}
	_, located, _ := strings.Cut(l.CString(l.Words.Field(variable, 0)), "ERROR:")
	_, explanation.Message, _ = strings.Cut(located, ": ")
	explanation.Assertion = expressionOf(explanation.Message)
	return explanation
}

// expressionOf leaves out the values, which follow in "assertion failed (n == 7): (2 == 7)".
// It returns nothing for a text such as "code should not be reached", which any line may have.
func expressionOf(text string) string {
	if condition, ok := strings.CutPrefix(text, "assertion failed: ("); ok {
		return strings.TrimSuffix(condition, ")")
	}
	comparison, ok := strings.CutPrefix(text, "assertion failed (")
	if !ok {
		return ""
	}
	comparison, _, _ = strings.Cut(comparison, "): ")
	return comparison
}

// loggedText finds the message among the fields that are being logged. A GLogField is a key, a value, and a length of -1 for text.
// The first of the frames that hold one is the newest.
func (l library) loggedText(failure lang.Failure) string {
	const key, value, length = 0, 1, 2
	for field := range l.Slots(failure.Frames) {
		isText := l.Words.Field(field, length) == l.CPU.WordMask()
		if !isText || l.CString(l.Words.Field(field, key)) != "MESSAGE" {
			continue
		}
		if text := l.CString(l.Words.Field(field, value)); lang.IsText(text) {
			return text
		}
	}
	return ""
}
