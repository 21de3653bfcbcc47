//go:build !unix

package run

import (
	"os"

	"corestack/internal/report"
)

func (*Outcome) raiseCoreLimit() {}

func isWritable(string) bool { return true }

func isUnlinked(*os.File) bool { return false }

func (*Outcome) execute(Options, *watch) error {
	return report.Unsupported.Fail("this system writes no cores; run the tests where they can, and `corestack triage` what they leave")
}
