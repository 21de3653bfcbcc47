package ceedump

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// lineOpenings finds the words with which z/OS starts a line. Whatever stands before them may be a log's prefix.
var lineOpenings = sync.OnceValue(func() *searcher {
	patterns := []*keywordPattern{
		newKeywordPattern(messageID+`|CEE[35]DMP V\d`, messageKeywords+" CEE3DMP CEE5DMP"),
		newKeywordPattern(`IEA995I|IEF4(?:50|72)I|DFH[A-Z]{2}\d{4}|IDI0002I`, "IEA995I IEF4 DFH IDI0"),
		newKeywordPattern(`(?-i:(?:SYSTEM|USER) COMPLETION CODE=|PSW AT (?:TIME|ENTRY))`, "SYSTEM USER PSW"),
	}
	for _, phrase := range []string{
		"Condition Information for", "Information for", "Traceback:", "DSA Entry", "DSA DSA Addr", "DSA Addr Program", "Fully Qualified Names",
		"CIB Address:", "Current Condition:", "Original Condition:", "From compile unit", "From entry point",
	} {
		keyword, _ := nextWord(strings.ToUpper(phrase))
		patterns = append(patterns, newKeywordPattern(phrase, keyword))
	}
	return newSearcher(patterns)
})

// prefixRemover takes off what a log puts before each line, such as a time and a job's id.
// It learns the prefix from a line whose opening words are known, and applies it to the lines that follow.
type prefixRemover struct {
	// current matches the prefix that was learnt last. It is nil while the lines have none.
	current *regexp.Regexp
	// compiled has the patterns of the prefixes seen so far, by their source.
	compiled map[string]*regexp.Regexp
}

func newPrefixRemover() *prefixRemover {
	return &prefixRemover{compiled: map[string]*regexp.Regexp{}}
}

// lineWithoutPrefix must be called for each line in order.
func (r *prefixRemover) lineWithoutPrefix(lines []string, i int) string {
	line := lines[i]
	if _, opening := lineOpenings().next(line, 0); opening.found() {
		r.current = r.learn(lines, i, opening.start())
	}
	if r.current == nil {
		return line
	}
	end := len(r.current.FindString(line))
	if end > 0 && startsWithOffset(line[end-1:]) {
		end-- // The last character is an offset's sign, and not carriage control.
	}
	return line[end:]
}

func startsWithOffset(text string) bool {
	const length = 1 + digits31Bit
	return len(text) >= length && parseOffset(text[:length]) != nil
}

// learn returns the pattern of the prefix of line i, whose own text begins at textStart. It returns nil if there is no prefix.
func (r *prefixRemover) learn(lines []string, i, textStart int) *regexp.Regexp {
	const maxPrefixLength = 300
	line := lines[i]
	prefix, control := splitControl(line[:textStart])
	hasPrefix := prefix != "" || control == "+"
	if !hasPrefix || len(prefix) > maxPrefixLength {
		return nil
	}
	source := "^ *" + generalizePrefix(prefix)
	if control == "-" || control == "+" {
		// Other lines may lack the control character.
		source += `(?: *\` + control + `)?`
	}
	// What no line nearby starts with is not a prefix. It is prose, or the end of a sentence that was wrapped.
	candidate := r.compile(source)
	if candidate != nil && slices.ContainsFunc(neighbours(lines, i), candidate.MatchString) {
		return candidate
	}
	if r.current != nil && r.current.MatchString(line) {
		return r.current
	}
	return nil
}

// compile returns nil for a new pattern once there are too many.
func (r *prefixRemover) compile(source string) *regexp.Regexp {
	const maxPatterns = 1000
	if r.compiled[source] == nil && len(r.compiled) < maxPatterns {
		r.compiled[source] = regexp.MustCompile(source)
	}
	return r.compiled[source]
}

// neighbours returns the lines on either side of line i.
func neighbours(lines []string, i int) []string {
	const reach = 2
	before := lines[max(0, i-reach):i]
	after := lines[i+1 : min(len(lines), i+1+reach)]
	return slices.Concat(before, after)
}

// splitControl divides what stands before a line's own text into a log's prefix and a last control character.
// That character is ASA carriage control, or the plus sign that marks a program's message in a job log.
func splitControl(margin string) (prefix, control string) {
	prefix = strings.TrimSpace(margin)
	last := len(prefix) - 1
	if last < 0 || !strings.ContainsRune("01+-", rune(prefix[last])) {
		return prefix, ""
	}
	standsAlone := last == 0 || prefix[last-1] == ' '
	touchesText := !strings.HasSuffix(margin, " ")
	if !standsAlone && !touchesText {
		return prefix, "" // It is the end of a word of the prefix, such as a time.
	}
	return strings.TrimSpace(prefix[:last]), prefix[last:]
}

// generalizePrefix returns the source of a pattern that matches a prefix, and the same with other times, ids and log levels.
func generalizePrefix(prefix string) string {
	var source strings.Builder
	for prefix != "" {
		var token string
		switch {
		case prefix[0] == ' ':
			token = leadingRun(prefix, isBlank)
			source.WriteString(" +")
		case isAlphanumeric(rune(prefix[0])):
			token = leadingRun(prefix, isAlphanumeric)
			source.WriteString(generalizeWord(token))
		default:
			token = leadingRun(prefix, isPunctuation)
			source.WriteString(" *" + regexp.QuoteMeta(token))
		}
		prefix = prefix[len(token):]
	}
	return source.String()
}

var logLevels = []string{"TRACE", "DEBUG", "INFO", "WARN", "WARNING", "ERROR", "SEVERE", "FATAL", "STDOUT", "STDERR"}

// generalizeWord returns the source of a pattern for one word of a prefix. A log may pad numbers and levels with blanks.
func generalizeWord(word string) string {
	switch {
	case isDecimal(word) && len(word) < digits31Bit:
		// A line that was wrapped has no prefix, and may start with a word of storage or a register.
		return ` *\d{1,7}\b`
	case isDecimal(word):
		return ` *\d+`
	case strings.ContainsAny(word, "0123456789"):
		return `[[:alnum:]]*\d[[:alnum:]]*`
	case slices.Contains(logLevels, strings.ToUpper(word)):
		return ` *(?i:trace|debug|info|warning|warn|error|severe|fatal|stdout|stderr)`
	}
	return word
}

// leadingRun returns the characters at the start of text that pass a test.
func leadingRun(text string, test func(rune) bool) string {
	rest := strings.TrimLeftFunc(text, test)
	return text[:len(text)-len(rest)]
}

func isBlank(r rune) bool { return r == ' ' }

func isAlphanumeric(r rune) bool {
	return r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// isPunctuation includes every character outside ASCII.
func isPunctuation(r rune) bool { return !isBlank(r) && !isAlphanumeric(r) }
