package render

import (
	"bufio"
	"io"
	"slices"
	"strconv"

	"corestack/internal/report"
)

// PlacesWriter streams a report.Places, in batches.
type PlacesWriter interface {
	// Spell returns the answer for an address. It is valid until the next call.
	Spell(report.NamedAddress) []byte
	// Print writes what Spell has returned.
	Print(answer []byte)
	// EndBatch sends the answers on their way. It takes all the warnings so far.
	EndBatch(warnings []report.Warning) error
	// End follows the last batch. failure is nil unless something has gone wrong since the first.
	End(failure *report.Failure) error
}

// PlacesText writes a line for each call that an address stands for, as in a stack. A warning follows the batch that caused it.
func PlacesText(w io.Writer) PlacesWriter {
	return &placesText{text: newTextWriter(w, TextOptions{Raw: true})}
}

type placesText struct {
	text   *textWriter
	answer []byte
	shown  []report.Warning
}

func (p *placesText) Spell(place report.NamedAddress) []byte {
	p.answer = p.answer[:0]
	for _, frame := range place.Frames {
		p.answer = append(p.answer, inert(p.text.describe(frame))...)
		p.answer = append(p.answer, '\n')
	}
	return p.answer
}

func (p *placesText) Print(answer []byte) { p.text.out.Write(answer) }

func (p *placesText) EndBatch(warnings []report.Warning) error {
	isShown := func(warning report.Warning) bool { return slices.Contains(p.shown, warning) }
	fresh := slices.DeleteFunc(slices.Clone(warnings), isShown)
	p.shown = append(p.shown, fresh...)
	return p.text.finish(fresh)
}

func (p *placesText) End(*report.Failure) error { return p.text.out.Flush() }

// PlacesJSON writes one object, with a line for each address. The comma between two starts the second one's line,
// so that an answer is a whole line before the next is known.
func PlacesJSON(w io.Writer) PlacesWriter {
	p := &placesJSON{out: bufio.NewWriterSize(w, bufferSize), lead: "    "}
	p.out.WriteString("{\n  \"schema_version\": " + strconv.Itoa(report.SchemaVersion) + ",\n  \"addresses\": [\n")
	return p
}

type placesJSON struct {
	out      *bufio.Writer
	lead     string
	warnings []report.Warning
}

// placesEnd is what follows the addresses.
type placesEnd struct {
	Warnings []report.Warning `json:"warnings"`
	Status   report.Status    `json:"status,omitempty"`
	Error    *report.Failure  `json:"error,omitempty"`
}

func (p *placesJSON) Spell(place report.NamedAddress) []byte { return encode(place, "") }

func (p *placesJSON) Print(answer []byte) {
	p.out.WriteString(p.lead)
	p.out.Write(answer)
	p.out.WriteByte('\n')
	p.lead = "  , "
}

func (p *placesJSON) EndBatch(warnings []report.Warning) error {
	p.warnings = warnings
	return p.out.Flush()
}

func (p *placesJSON) End(failure *report.Failure) error {
	end := placesEnd{Warnings: orEmpty(p.warnings), Error: failure}
	if failure != nil {
		end.Status = report.Failed
	}
	p.out.WriteString("  ],\n  ")
	p.out.Write(members(end, "  "))
	p.out.WriteString("\n}\n")
	return p.out.Flush()
}
