package main

import (
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"corestack/internal/render"
	"corestack/internal/report"
	"corestack/internal/triage"
)

type gate string

const (
	failNever gate = "never"
	failOnNew gate = "new"
	failOnAny gate = "any"
)

// batch holds the flags that triage and run share.
type batch struct {
	out                *output
	options            triage.Options
	knownPath          string
	known              *triage.Known
	failOn             gate
	writeKnown, strict bool
}

func (b *batch) addFlags(command *cobra.Command) {
	addInputFlags(command, &b.options.Crash)
	addSourceFlag(command, &b.options.Crash)
	flags := command.Flags()
	flags.StringVar(&b.knownPath, "known", "", "a `file` that lists the signatures of known bugs")
	flags.BoolVar(&b.writeKnown, "write-known", false, "add the new signatures to that file")
	addChoice(command, &b.failOn, "fail-on", "exit 3 on this `kind` of bug, or on a dump that cannot be read", failNever, failOnNew, failOnAny)
	flags.Func("ignore-program", "leave out the dumps of programs that match this `pattern` (repeatable)", func(pattern string) error {
		b.options.Ignored = append(b.options.Ignored, pattern)
		return triage.CheckPattern(pattern)
	})
	b.out.addFlags(command, formatJUnit, formatHTML)
	flags.BoolVar(&b.strict, "strict", false, "exit 1 when a dump failed, or its report is partial")
}

// prepare reads the known list first, so that a fault in it shows before the work.
func (b *batch) prepare(command *cobra.Command) (err error) {
	b.options.Progress = countOn(command.ErrOrStderr())
	if b.knownPath != "" {
		b.known, err = triage.ReadKnown(b.knownPath, b.writeKnown)
	} else if b.writeKnown {
		err = errors.New("--write-known needs --known FILE")
	}
	return err
}

func (b *batch) conclude(w io.Writer, result *report.Triage) error {
	if b.known != nil {
		b.known.Mark(result)
	}
	if b.writeKnown {
		if err := b.known.Write(result); err != nil {
			return err
		}
	}
	if err := b.write(w, result); err != nil {
		return report.Unwritable.Fail("the report could not be written: %v", err)
	}
	trips := func(g report.Group) bool { return b.failOn == failOnAny || !g.Known }
	isPartial := func(g report.Group) bool {
		return slices.ContainsFunc(g.Members, func(m report.Member) bool { return m.Status != report.Complete })
	}
	switch {
	case b.failOn != failNever && (len(result.Failed) > 0 || slices.ContainsFunc(result.Groups, trips)):
		return exitGate
	case b.strict && (len(result.Failed) > 0 || slices.ContainsFunc(result.Groups, isPartial)):
		return exitPartial
	}
	return nil
}

func (b *batch) write(w io.Writer, result *report.Triage) error {
	switch {
	case b.out.isJSON():
		return render.TriageJSON(w, result)
	case b.out.format == formatMarkdown:
		return render.TriageMarkdown(w, result)
	case b.out.format == formatJUnit:
		return render.TriageJUnit(w, result)
	case b.out.format == formatHTML:
		return render.TriageHTML(w, result)
	}
	return render.TriageText(w, result, b.out.textOptions())
}
