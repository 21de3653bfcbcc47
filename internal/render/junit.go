package render

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"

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
}

type junitCase struct {
	Name    string       `xml:"name,attr"`
	Class   string       `xml:"classname,attr"`
	Time    int          `xml:"time,attr"`
	Skipped *junitResult `xml:"skipped"`
	Error   *junitResult `xml:"error"`
	Failure *junitResult `xml:"failure"`
}

type junitResult struct {
	Message string `xml:"message,attr,omitempty"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// TriageJUnit writes a case for each bug: failed if it is new, and skipped if it is known. A dump that is unreadable or lost is an error.
func TriageJUnit(w io.Writer, t *report.Triage) error {
	suite := junitSuite{Name: "corestack"}
	addError := func(name, code, message string) {
		suite.Errors++
		suite.Cases = append(suite.Cases, junitCase{Name: Printable(name), Class: "corestack.failed", Error: &junitResult{Type: Printable(code), Message: Printable(message)}})
	}
	for _, g := range t.Groups {
		c := junitCase{Name: Printable(string(g.Signature.ID) + " " + g.Signature.Text), Class: "corestack.crashes"}
		if text := groupText(&g) + "\n" + plainText(g.Report, TextOptions{}); g.Known {
			suite.Skipped++
			c.Skipped = &junitResult{Text: text}
		} else {
			suite.Failures++
			c.Failure = &junitResult{Message: plainTitle(g.Report), Type: Printable(string(cmp.Or(g.Report.Crash, &report.Crash{}).Kind)), Text: text}
		}
		suite.Cases = append(suite.Cases, c)
	}
	for _, f := range t.Failed {
		addError(f.Path, string(f.Error.Code), f.Error.Message)
	}
	for _, warning := range t.Warnings {
		if warning.Code == report.NoCore {
			addError("the command", string(warning.Code), warning.Message)
		}
	}
	if len(suite.Cases) == 0 { // some readers take a file with no case for a broken one
		suite.Cases = []junitCase{{Name: "no dumps", Class: "corestack.crashes"}}
	}
	suite.Tests = len(suite.Cases)
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
