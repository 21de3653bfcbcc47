package listing

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"time"
)

// A source row has its LineID, a mark, two nesting levels, and then the 80 columns of the source.
const (
	lineIDWidth  = 6
	sourceColumn = 15 // from the start of the LineID
	// Only columns 7 to 72 of the source are COBOL.
	indicatorColumn = sourceColumn + 6
	sourceLimit     = sourceColumn + 72
)

var (
	cobolHeading = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(\S*) +Date +(\S+) +Time +(\d\d[:.]\d\d[:.]\d\d)(?: +Page +(\d+))?`)
	})
	cobolEnd = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^.? *End of compilation \d+, +program ([^ ,]+),(?: +highest severity (\d+))?`)
	})
	programID = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\bPROGRAM-ID[. ]+['"]?([\w$#@-]+)`)
	})
)

// cobolReader reads the listings of Enterprise COBOL and its forerunners.
type cobolReader struct {
	*collector
	cobolState
}

// cobolState is what is known of the compilation that is being read.
type cobolState struct {
	// program is nil between compilations.
	program *Program
	// stamp is the date and time as the headings spell them, and headingName the name in the last of those.
	stamp, headingName string
	hasSource          bool
	code               cobolCode
}

func (r *cobolReader) start() {
	if r.program == nil {
		r.program = &Program{Language: COBOL}
	}
}

// readHeading takes the heading of a page, of the source, or of the table that the OFFSET option prints.
func (r *cobolReader) readHeading(line string) bool {
	switch {
	case strings.Contains(line, "PL SL") && strings.Contains(strings.ToUpper(line), "LINEID"):
		r.start()
		r.hasSource = true
	case strings.Contains(line, "HEXLOC") && strings.Contains(line, "VERB") && !r.isSourceRow(line):
		r.start()
		r.code.inTable = true
	case strings.Contains(line, "Time ") || strings.Contains(line, "TIME "):
		return !r.isSourceRow(line) && r.readPageHeading(line)
	default:
		return false
	}
	return true
}

func (r *cobolReader) readPageHeading(line string) bool {
	match := cobolHeading().FindStringSubmatch(line)
	if match == nil {
		return false
	}
	name, date, clock, page := match[1], match[2], match[3], match[4]
	stamp := date + " " + strings.ReplaceAll(clock, ".", ":")
	if page == "1" || r.stamp != "" && r.stamp != stamp {
		r.finish()
	}
	r.start()
	r.stamp = stamp
	r.headingName = name
	return true
}

func (r *cobolReader) readRow(line string) {
	if r.program == nil {
		return
	}
	if strings.Contains(line, "compilation") || strings.Contains(line, "COMPILATION") {
		if match := cobolEnd().FindStringSubmatch(line); match != nil {
			r.end(match[1], match[2])
			return
		}
	}
	row := withoutControl(line)
	if r.isSourceRow(line) {
		r.addSource(row)
	} else if row != "" {
		r.rows += r.code.readRow(row)
	}
}

// withoutControl takes off the carriage control character, if there is one, and the indentation.
func withoutControl(line string) string {
	word, _, _ := strings.Cut(line, " ")
	number := strings.TrimRight(word, "C*:")
	isAlone := len(word) == 1
	isBeforeNumber := len(number) == 1+lineIDWidth
	if (isAlone || isBeforeNumber) && strings.ContainsAny(word[:1], "01+-") {
		line = line[1:]
	}
	return strings.TrimLeft(line, " ")
}

// isSourceRow tells those from the other rows that start with six digits, which have something else where its levels lie.
func (r *cobolReader) isSourceRow(line string) bool {
	if !r.hasSource {
		return false
	}
	row := withoutControl(line)
	number, isNumber := parseDecimal(columns(row, 0, lineIDWidth))
	if !isNumber || len(row) < lineIDWidth || number <= r.program.lastNumber() {
		return false
	}
	const markWidth = 2
	mark := columns(row, lineIDWidth, lineIDWidth+markWidth)
	levels := columns(row, lineIDWidth+markWidth, sourceColumn)
	for level := range strings.FieldsSeq(levels) {
		if _, isNumber := parseDecimal(level); !isNumber || len(level) > 2 {
			return false
		}
	}
	// C marks a copied line, and ** one that is out of sequence.
	return strings.Trim(mark, "C* ") == "" && !r.code.hasStarted()
}

func (r *cobolReader) addSource(row string) {
	number, _ := parseDecimal(row[:lineIDWidth])
	text := strings.TrimRight(columns(row, indicatorColumn, sourceLimit), " ")
	r.program.Source = append(r.program.Source, Line{Number: number, Text: strings.Clone(text)})
	r.rows++
}

// end takes the last line of a compilation.
func (r *cobolReader) end(name, highestSeverity string) {
	const severe = 12
	r.headingName = name
	if severity, _ := parseDecimal(highestSeverity); severity >= severe {
		r.program = nil // it gave no code, so whatever ran was compiled at another time
	}
	r.finish()
}

func (r *cobolReader) finish() {
	if p := r.program; p != nil {
		p.Code = r.code.spans()
		p.Entries = r.code.entries
		p.Compiled = parseStamp(r.stamp)
		name := cmp.Or(programName(p.Source), r.headingName)
		p.Sections = []Section{{Name: strings.Clone(name)}}
		if name != "" && (len(p.Source) > 0 || r.code.inTable) {
			r.Programs = append(r.Programs, p)
		}
	}
	r.cobolState = cobolState{}
}

// parseStamp returns the zero time for a form that is not known. The compiler's locale chooses the form.
func parseStamp(stamp string) time.Time {
	for _, date := range [...]string{"01/02/2006", "01/02/06", "02.01.2006", "2006-01-02", "2006/01/02"} {
		if when, err := time.Parse(date+" "+time.TimeOnly, stamp); err == nil {
			return when
		}
	}
	return time.Time{}
}

// programName returns the first PROGRAM-ID, whose name may stand on the next line.
func programName(source []Line) string {
	var paragraph string
	for _, line := range source {
		if !IsCOBOLCode(line.Text) {
			continue
		}
		if paragraph == "" && !strings.Contains(strings.ToUpper(line.Text), "PROGRAM-ID") {
			continue
		}
		isSecondLine := paragraph != ""
		paragraph += line.Text
		if match := programID().FindStringSubmatch(paragraph); match != nil {
			return match[1]
		}
		if isSecondLine {
			break
		}
	}
	return ""
}

// IsCOBOLCode reports whether the Text of a COBOL Line is more than blanks or a comment.
func IsCOBOLCode(text string) bool {
	return text != "" && text[0] != '*' && text[0] != '/' && !strings.HasPrefix(strings.TrimSpace(text), "*>")
}
