package ceedump

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// lineOpening matches the words with which z/OS starts a line. Whatever stands before them may be a log's prefix.
var lineOpening = newKeywordPattern(
	messageID+
		`|CEE3DMP V\d`+
		`|(?:Condition )?Information for `+
		`|Traceback:`+
		`|DSA (?:Entry|DSA Addr|Addr Program)`+
		`|Fully Qualified Names`+
		`|CIB Address:`+
		`|(?:Current|Original) Condition:`+
		`|From (?:compile unit|entry point)`+
		`|IEA995I`+
		`|(?-i:(?:SYSTEM|USER) COMPLETION CODE=|PSW AT TIME)`,
	"CEE IGZ IBM EDC FOR AFH CONDITION INFORMATION TRACEBACK: DSA FULLY CIB CURRENT ORIGINAL FROM IEA995I SYSTEM USER PSW",
)

// prefixRemover takes off what a log puts before each line, such as a time and a job's id.
// It learns the prefix from a line whose opening words are known, and applies it to the lines that follow.
type prefixRemover struct {
	lines []string
	// current matches the prefix that was learnt last. It is nil while the lines have none.
	current *regexp.Regexp
	// compiled has the patterns of the prefixes seen so far, by their source.
	compiled map[string]*regexp.Regexp
}

func newPrefixRemover(lines []string) *prefixRemover {
	return &prefixRemover{lines: lines, compiled: map[string]*regexp.Regexp{}}
}

// lineWithoutPrefix must be called for each line in order.
func (r *prefixRemover) lineWithoutPrefix(i int) string {
	line := r.lines[i]
	if openings := lineOpening.findAll(line, 1); len(openings) > 0 {
		r.current = r.learn(i, openings[0].start())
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
func (r *prefixRemover) learn(i, textStart int) *regexp.Regexp {
	const maxPrefixLength = 300
	line := r.lines[i]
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
	if candidate != nil && slices.ContainsFunc(r.neighbours(i), candidate.MatchString) {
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
func (r *prefixRemover) neighbours(i int) []string {
	const reach = 2
	before := r.lines[max(0, i-reach):i]
	after := r.lines[i+1 : min(len(r.lines), i+1+reach)]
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
