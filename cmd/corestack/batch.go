package main

import (
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"corestack/internal/render"
	"corestack/internal/report"
	"corestack/internal/triage"
)

// batch holds the flags that triage and run share.
type batch struct {
	out                    *output
	options                triage.Options
	knownPath              string
	writeKnown, pruneKnown bool
	strict, brief          bool
}

func (b *batch) addFlags(command *cobra.Command) {
	addInputFlags(command, &b.options.Crash)
	addSkipFlag(command, &b.options.Crash)
	addSourceFlag(command, &b.options.Crash)
	addSecretsFlag(command, &b.options.Crash, "show secret arguments, and the variables in saved reports")
	flags := command.Flags()
	flags.StringVar(&b.knownPath, "known", "", "a `file` that lists the signatures of known bugs")
	flags.BoolVar(&b.writeKnown, "write-known", false, "add the new signatures to the file of --known")
	flags.BoolVar(&b.pruneKnown, "prune-known", false, "remove the bugs that did not occur from the file of --known")
	addChoice(command, &b.options.FailOn, "fail-on", "exit 3 on this `kind` of bug, or on anything that may hide one", report.FailNever, report.FailOnNew, report.FailOnAny)
	flags.Func("ignore-program", "leave out the dumps of programs that match this `pattern` (repeatable)", func(pattern string) error {
		b.options.Ignored = append(b.options.Ignored, pattern)
		return triage.CheckPattern(pattern)
	})
	flags.BoolVar(&b.brief, "brief", false, "list the bugs, without their reports")
	b.out.addFlags(command, formatJUnit, formatSARIF, formatHTML)
	flags.BoolVar(&b.strict, "strict", false, "exit 1 when a dump failed, or its report is partial")
}

// prepare reads the known list first, so that a fault in it shows before the work.
func (b *batch) prepare(command *cobra.Command) (err error) {
	b.options.Progress = countOn(command.ErrOrStderr())
	if file, ok := command.OutOrStdout().(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			b.options.Outputs = append(b.options.Outputs, info)
		}
	}
	switch {
	case b.knownPath != "":
		b.options.Known, err = triage.ReadKnown(b.knownPath, b.writeKnown)
	case b.writeKnown:
		err = errors.New("--write-known needs --known FILE")
	case b.pruneKnown:
		err = errors.New("--prune-known needs --known FILE")
	}
	if err == nil && b.pruneKnown {
		err = triage.CheckChangeable(b.knownPath)
	}
	return err
}

func (b *batch) conclude(w io.Writer, result *report.Triage) error {
	if b.writeKnown {
		if err := b.options.Known.Write(result); err != nil {
			return err
		}
	}
	if b.pruneKnown {
		if err := b.options.Known.Prune(result); err != nil {
			return err
		}
	}
	if err := b.write(w, result); err != nil {
		return report.Unwritable.Fail("the report could not be written: %v", err)
	}
	switch {
	case !result.Gate.Passed:
		return exitGate
	case b.strict && triage.IsPartial(result):
		return exitPartial
	}
	return nil
}

func (b *batch) write(w io.Writer, result *report.Triage) error {
	options := b.out.textOptions()
	options.Brief = b.brief
	switch {
	case b.out.isJSON():
		return render.TriageJSON(w, result, options)
	case b.out.format == formatMarkdown:
		return render.TriageMarkdown(w, result, options)
	case b.out.format == formatJUnit:
		return render.TriageJUnit(w, result, options)
	case b.out.format == formatSARIF:
		checkout := triage.FindCheckout(b.options.Crash.SourceMaps)
		return render.TriageSARIF(w, result, render.SARIFOptions{Version: strings.TrimSpace(release), InCheckout: checkout.PathOf})
	case b.out.format == formatHTML:
		return render.TriageHTML(w, result, options)
	}
	return render.TriageText(w, result, options)
}
