package render

import (
	"cmp"
	"fmt"
	"io"
	"strconv"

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
			{"addresses", addresses}, {"recorded", m.Path}, {"build ID", string(m.BuildID)}, {"package", m.Package.String()},
			{"file", m.File}, {"debug file", m.DebugFile}, {"not used", m.Rejected},
		})
	}
	if len(list.Modules) == 0 {
		t.line("no modules found")
	}
	return t.finish(list.Warnings)
}

// SymbolsText writes one function on each line: its entry point, its size and its name.
func SymbolsText(w io.Writer, list *report.Symbols) error {
	t := newTextWriter(w, TextOptions{})
	for _, s := range list.Symbols {
		size, name := "-", Printable(cmp.Or(s.Function, "??"))
		if s.Size != 0 {
			size = strconv.FormatUint(s.Size, 10)
		}
		if s.Module != "" {
			name += " from " + Printable(s.Module)
		}
		t.line(fmt.Sprintf("%14v %7s %s", s.Entry, size, name))
	}
	if len(list.Symbols) == 0 {
		t.line("no functions found")
	}
	return t.finish(list.Warnings)
}
