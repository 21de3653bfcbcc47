package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"corestack/internal/report"
)

// InfoText writes a report's headline, and what else the dump says of itself.
func InfoText(w io.Writer, info *report.Info) error {
	t := newTextWriter(w, TextOptions{})
	t.headline(&report.Report{Summary: info.Summary})
	t.line("")
	state := "whole"
	switch {
	case info.Dump.MissingBytes > 0:
		state = fmt.Sprintf("truncated; %d bytes are missing", info.Dump.MissingBytes)
	case info.Status != report.Complete:
		state = "incomplete"
	}
	t.facts("", [][2]string{
		{"executable", info.Dump.Executable}, {"command", info.Dump.Command}, {"title", info.Dump.Title},
		{"threads", fmt.Sprint(info.ThreadCount)}, {"dump", fmt.Sprintf("%s, %s", info.Dump.Format, state)},
	})
	return t.finish(info.Warnings)
}

// facts writes those labels that have a value.
func (t *textWriter) facts(indent string, facts [][2]string) {
	for _, fact := range facts {
		if fact[1] != "" {
			t.line(fmt.Sprintf("%s%-11s %s", indent, fact[0], Printable(fact[1])))
		}
	}
}

// InfoJSON writes info as one object.
func InfoJSON(w io.Writer, info *report.Info) error {
	whole := *info
	whole.Warnings = orEmpty(whole.Warnings)
	return writeListing(w, whole)
}

// ModulesText writes each module's name and match, and under it what is known of its files.
func ModulesText(w io.Writer, list *report.Modules) error {
	t := newTextWriter(w, TextOptions{})
	for _, m := range list.Modules {
		var addresses string
		if m.Size != 0 {
			addresses = fmt.Sprintf("%v-%v", m.Address, m.Address+report.Address(m.Size))
		}
		t.line(fmt.Sprintf("%s: %s", Printable(m.Name), m.Match))
		t.facts("  ", [][2]string{
			{"addresses", addresses}, {"recorded", m.Path}, {"build ID", string(m.BuildID)}, {"file", m.File}, {"debug file", m.DebugFile}, {"not used", m.Rejected},
		})
	}
	if len(list.Modules) == 0 {
		t.line("no modules found")
	}
	return t.finish(list.Warnings)
}

// ModulesJSON writes the list as one object.
func ModulesJSON(w io.Writer, list *report.Modules) error {
	whole := *list
	whole.Modules, whole.Warnings = orEmpty(whole.Modules), orEmpty(whole.Warnings)
	return writeListing(w, whole)
}

// PlacesText writes a line for each call that an address stands for, as in a stack.
func PlacesText(w io.Writer, list *report.Places) error {
	t := newTextWriter(w, TextOptions{Raw: true})
	for _, place := range list.Addresses {
		for _, frame := range place.Frames {
			t.line(t.describe(frame))
		}
	}
	return t.finish(list.Warnings)
}

// PlacesJSON writes the list as one object.
func PlacesJSON(w io.Writer, list *report.Places) error {
	whole := *list
	whole.Addresses, whole.Warnings = orEmpty(whole.Addresses), orEmpty(whole.Warnings)
	return writeListing(w, whole)
}

// DWARFText writes each entry with a table of its attributes, and then the unwind row.
func DWARFText(w io.Writer, d *report.DWARF) error {
	t, file := newTextWriter(w, TextOptions{}), ""
	for _, entry := range d.Entries {
		if entry.File != file {
			file = entry.File
			t.line("In " + Printable(file))
		}
		size := "no fixed size"
		if entry.FixedSize != nil {
			size = fmt.Sprintf("fixed size %d", *entry.FixedSize)
		}
		t.line(fmt.Sprintf("%s at %v, %s", entry.Tag, entry.Offset, size))
		for _, a := range entry.Attributes {
			t.line(fmt.Sprintf("  %-22s at %-7v %-22s at %-7v %-23s %s", a.Name, a.AttrOffset, a.Form, a.FormOffset,
				fmt.Sprintf("%s %v+%d", strings.TrimSuffix(a.ValueSection, ".dwo"), a.ValueOffset, a.ValueLength), Printable(cmp.Or(a.Value, `""`))))
		}
	}
	if len(d.Entries) == 0 {
		t.line("No entry covers " + d.Address.String())
	}
	switch u := d.Unwind; {
	case u == nil:
		t.line("No unwind row covers " + d.Address.String())
	case u.Offset == nil:
		t.line(fmt.Sprintf("Unwind row, from %s: %s", u.Section, u.Row))
	default:
		t.line(fmt.Sprintf("Unwind row, from the FDE at %s %v for %v-%v: %s", u.Section, u.Offset, u.Start, u.End, u.Row))
	}
	return t.finish(d.Warnings)
}

// DWARFJSON writes the entries as one object.
func DWARFJSON(w io.Writer, d *report.DWARF) error {
	whole := *d
	whole.Entries, whole.Warnings = orEmpty(whole.Entries), orEmpty(whole.Warnings)
	return writeListing(w, whole)
}
