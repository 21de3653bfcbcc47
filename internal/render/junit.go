package render

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"corestack/internal/report"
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
	suite := junitSuite{Name: "corestack"}
	for i := range t.Groups {
		c := bugCase(&t.Groups[i], options.Brief)
		if c.Skipped != nil {
			suite.Skipped++
		} else {
			suite.Failures++
		}
		suite.Cases = append(suite.Cases, c)
	}
	for _, f := range t.Failed {
		result := &junitResult{Type: Printable(string(f.Error.Code)), Message: Printable(f.Error.Message), Text: failureText(f)}
		suite.Cases = append(suite.Cases, junitCase{Name: Printable(f.Path), Class: "corestack.failed", Error: result})
		suite.Errors++
	}
	if len(suite.Cases) == 0 { // some readers take a file with no case for a broken one
		suite.Cases = []junitCase{{Name: "no dumps", Class: "corestack.crashes"}}
	}
	notes := notSeenLines(t)
	for _, warning := range ownWarnings(t) {
		notes = append(notes, "warning: "+Printable(warning.Message))
	}
	suite.Output = strings.Join(notes, "\n")
	numberRepeats(suite.Cases)
	suite.Tests = len(suite.Cases)
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, withoutLogCommands(string(text), "&#35;"))
	}
	return err
}

func bugCase(g *report.Group, isBrief bool) junitCase {
	name := string(g.Signature.ID) + " " + g.Signature.Text
	if place := g.Signature.Place.String(); place != "" {
		name += " (" + place + ")"
	}
	c := junitCase{Name: Printable(name), Class: "corestack.crashes"}
	title := plainTitle(g.Report)
	result := &junitResult{Message: title, Text: title + "\n" + involvedText(g.Report) + groupText(g, g.Count)}
	if !isBrief {
		result.Text = groupText(g, g.Count) + "\n" + plainText(g.Report, TextOptions{})
	}
	if g.Accepted {
		c.Skipped = result
	} else {
		result.Type = Printable(string(cmp.Or(g.Report.Crash, &report.Crash{}).Kind))
		c.Failure = result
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
