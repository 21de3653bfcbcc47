//go:build !unix

package run

import (
	"corestack/internal/arch"
	"corestack/internal/report"
)

func signalName(int) arch.Signal { return "" }

func raiseCoreLimit() []report.Warning { return nil }

func (*Outcome) execute(Options, *watch) error {
	return report.Unsupported.Fail("this system writes no cores; run the tests where they can, and `corestack triage` what they leave")
}
