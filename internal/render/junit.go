package render

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"corestack/internal/report"
)

const (
	xmlHash = "&#35;"
	// mostDumps bounds those that are listed of one bug.
	mostDumps = 1000
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Time     int         `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
	// Output has what is no test: the known bugs that did not occur, and the warnings.
	Output string `xml:"system-out,omitempty"`
}

type junitCase struct {
	Name    string       `xml:"name,attr"`
	Class   string       `xml:"classname,attr"`
	Time    int          `xml:"time,attr"`
	Skipped *junitResult `xml:"skipped"`
	Error   *junitResult `xml:"error"`
	Failure *junitResult `xml:"failure"`
}

// junitResult has its reason as Text too, since GitLab shows nothing else.
type junitResult struct {
	Message string `xml:"message,attr,omitempty"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// TriageJUnit writes a case for each bug, which is skipped if the gate accepts it and else fails. Whatever else failed is an error.
func TriageJUnit(w io.Writer, t *report.Triage, options TextOptions) error {
	cases, left := fit(entriesOf(t.Groups, t.Failed), fileRoom, func(e entry, isFull bool) (junitCase, int) {
		c := caseOf(e, isFull, options.Brief)
		text, _ := xml.MarshalIndent(c, "    ", "  ") // strings cannot fail to be
		return c, len(withoutLogCommands(string(text), xmlHash))
	})
	var notes []string
	if left.sentence() != "" {
		notes = append(notes, left.sentence())
	}
	if left.entries() > 0 {
		cases = append(cases, leftOutCase(left))
	}
	if len(cases) == 0 { // some readers take a file with no case for a broken one
		cases = []junitCase{{Name: "no dumps", Class: "corestack.crashes"}}
	}
	notes = append(notes, clipList(notSeenLines(t), longestList)...)
	for _, line := range clipList(warningLines(t), longestList) {
		notes = append(notes, "warning: "+line)
	}
	suite := junitSuite{Name: "corestack", Cases: cases, Output: strings.Join(notes, "\n")}
	for _, c := range cases {
		switch {
		case c.Skipped != nil:
			suite.Skipped++
		case c.Error != nil:
			suite.Errors++
		case c.Failure != nil:
			suite.Failures++
		}
	}
	numberRepeats(suite.Cases)
	suite.Tests = len(suite.Cases)
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, withoutLogCommands(string(text), xmlHash))
	}
	return err
}

func caseOf(e entry, isFull, isBrief bool) junitCase {
	if e.bug == nil {
		return failureCase(*e.failure)
	}
	g := e.bug
	name := string(g.Signature.ID) + " " + g.Signature.Text
	if place := g.Signature.Place.String(); place != "" {
		name += " (" + place + ")"
	}
	c := junitCase{Name: clipLine(Printable(name), longestLine), Class: "corestack.crashes"}
	result := &junitResult{Message: clipLine(plainTitle(g.Report), longestLine)}
	switch {
	case !isFull:
		result.Text = result.Message
	case isBrief:
		result.Text = clipText(result.Message+"\n"+involvedText(g.Report)+groupText(g, mostDumps), longestReport)
	default:
		result.Text = bugText(g, mostDumps, longestReport)
	}
	if g.Accepted {
		c.Skipped = result
	} else {
		result.Type = clipLine(Printable(string(cmp.Or(g.Report.Crash, &report.Crash{}).Kind)), longestLine)
		c.Failure = result
	}
	return c
}

func failureCase(f report.FailedDump) junitCase {
	line := func(text string) string { return clipLine(Printable(text), longestLine) }
	result := &junitResult{Type: line(string(f.Error.Code)), Message: line(f.Error.Message), Text: clipLine(failureText(f), longestList)}
	return junitCase{Name: line(f.Path), Class: "corestack.failed", Error: result}
}

// leftOutCase stands for the cases that did not fit, and is an error if any of them would not have passed.
func leftOutCase(left omissions) junitCase {
	c := junitCase{Name: "left out", Class: "corestack.failed"}
	result := &junitResult{Message: left.sentence(), Text: left.sentence()}
	if left.tripsGate {
		result.Type = string(report.OverLimit)
		c.Error = result
	} else {
		c.Skipped = result
	}
	return c
}

// numberRepeats gives each case a name of its own, since GitLab drops all but one of a name.
func numberRepeats(cases []junitCase) {
	lastNumber := map[string]int{}
	for i := range cases {
		name := cases[i].Name
		for lastNumber[cases[i].Name] > 0 {
			lastNumber[name]++
			cases[i].Name = fmt.Sprintf("%s (%d)", name, lastNumber[name])
		}
		lastNumber[cases[i].Name] = 1
	}
}
