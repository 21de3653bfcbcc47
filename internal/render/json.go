// Package render writes reports as text, JSON, Markdown, JUnit or HTML.
package render

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"strconv"

	"corestack/internal/report"
)

const bufferSize = 64 << 10

// JSON writes the report with one frame on each line. It streams the frames,
// and encodes each distinct one once, since there can be millions.
func JSON(w io.Writer, r *report.Report) error {
	out := bufio.NewWriterSize(w, bufferSize)
	writeReport(out, r)
	return out.Flush()
}

func writeReport(out *bufio.Writer, r *report.Report) {
	appendix := r.Appendix
	appendix.Modules, appendix.Warnings = orEmpty(appendix.Modules), orEmpty(appendix.Warnings)

	out.WriteString("{\n  ")
	out.Write(members(r.Summary, "  "))
	out.WriteString(",\n  \"threads\": [")
	encoded := map[*report.Frame][]byte{}
	for i, thread := range r.Threads {
		separate(out, i, "\n    {")
		out.Write(members(thread.ThreadHead, ""))
		writeFrames(out, thread.Frames, encoded)
	}
	out.WriteString("\n  ],\n  ")
	writeGoroutines(out, r.Goroutines, encoded)
	writeOtherFailures(out, r.OtherFailures)
	out.Write(members(appendix, "  "))
	out.WriteString("\n}\n")
}

// writeFrames ends the object of a thread or a goroutine.
func writeFrames(out *bufio.Writer, frames []*report.Frame, encoded map[*report.Frame][]byte) {
	out.WriteString(`,"frames":[`)
	for i, frame := range frames {
		separate(out, i, "\n      ")
		out.Write(encodeFrame(frame, encoded))
	}
	out.WriteString("\n    ]}")
}

// encodeFrame keeps the text of each frame that can come again. One with a DSA cannot.
func encodeFrame(frame *report.Frame, encoded map[*report.Frame][]byte) []byte {
	text, isEncoded := encoded[frame]
	if !isEncoded {
		text = encode(*frame, "")
	}
	if !isEncoded && frame.DSA == nil {
		encoded[frame] = text
	}
	return text
}

// writeOtherFailures encodes one at a time, since a log can hold thousands.
func writeOtherFailures(out *bufio.Writer, failures []report.OtherFailure) {
	const lead = "\n    "
	if len(failures) == 0 {
		return
	}
	out.WriteString(`"other_failures": [`)
	for i, failure := range failures {
		separate(out, i, lead)
		out.Write(bytes.ReplaceAll(encode(failure, "  "), []byte("\n"), []byte(lead)))
	}
	out.WriteString("\n  ],\n  ")
}

type failedReport struct {
	SchemaVersion int             `json:"schema_version"`
	Status        report.Status   `json:"status"`
	Error         *report.Failure `json:"error"`
}

// FailureJSON writes what stands in for a report when there is none.
func FailureJSON(w io.Writer, failure *report.Failure) error {
	failed := failedReport{SchemaVersion: report.SchemaVersion, Status: report.Failed, Error: failure}
	_, err := w.Write(append(encode(failed, "  "), '\n'))
	return err
}

// Listing is what a command other than bt prints.
type Listing interface {
	report.Symbols | report.Info | report.Modules | report.Places | report.DWARF | report.Memory | report.Bundle | report.Values | report.Disassembly
}

// ListingJSON writes one object.
func ListingJSON[T Listing](w io.Writer, listing *T) error {
	whole := *listing
	switch l := any(&whole).(type) {
	case *report.Symbols:
		l.Symbols, l.Warnings = orEmpty(l.Symbols), orEmpty(l.Warnings)
	case *report.Modules:
		l.Modules, l.Warnings = orEmpty(l.Modules), orEmpty(l.Warnings)
	case *report.DWARF:
		l.Entries, l.Warnings = orEmpty(l.Entries), orEmpty(l.Warnings)
	case *report.Info:
		l.Warnings = orEmpty(l.Warnings)
	case *report.Memory:
		l.Warnings = orEmpty(l.Warnings)
	case *report.Disassembly:
		l.Warnings = orEmpty(l.Warnings)
	case *report.Values:
		l.Warnings = orEmpty(l.Warnings)
	case *report.Bundle:
		l.Warnings = orEmpty(l.Warnings)
	}
	_, err := w.Write(append(encode(whole, "  "), '\n'))
	return err
}

// part lists what is encoded; nothing in these types can fail to be.
type part interface {
	report.Summary | report.ThreadHead | report.GoroutineHead | report.Frame | report.Appendix | report.GroupHead | report.Leftovers | report.OtherFailure | failedReport |
		report.NamedAddress | placesEnd | Listing | sarifLog | sarifResult
}

func encode[T part](value T, indent string) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // C++ names are full of angle brackets
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return inertJSON(bytes.TrimSpace(text.Bytes()))
}

// members encodes an object without its braces.
func members[T part](value T, indent string) []byte {
	object := encode(value, indent)
	return bytes.TrimSpace(object[1 : len(object)-1])
}

func separate(out *bufio.Writer, index int, lead string) {
	if index > 0 {
		out.WriteByte(',')
	}
	out.WriteString(lead)
}

// orEmpty makes an empty list [] rather than null.
func orEmpty[T report.Module | report.Warning | report.Symbol | report.Entry](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// TriageJSON streams each group's report as JSON does. A brief one keeps each report's first thread, so that it can still be merged.
func TriageJSON(w io.Writer, t *report.Triage, options TextOptions) error {
	out := bufio.NewWriterSize(w, bufferSize)
	out.WriteString("{\n  \"schema_version\": " + strconv.Itoa(t.SchemaVersion) + ",\n  \"groups\": [")
	for i, g := range t.Groups {
		separate(out, i, "\n{\n  ")
		out.Write(members(g.GroupHead, "  "))
		out.WriteString(",\n  \"report\": ")
		shown := *g.Report
		if options.Brief {
			shown.Threads = shown.Threads[:min(len(shown.Threads), 1)]
			shown.Goroutines = nil
		}
		writeReport(out, &shown)
		out.WriteString("}")
	}
	out.WriteString("\n  ],\n  ")
	out.Write(members(t.Leftovers, "  "))
	out.WriteString("\n}\n")
	return out.Flush()
}
