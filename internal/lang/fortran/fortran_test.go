package fortran_test

import (
	"testing"

	"corestack/internal/report"
	"corestack/tools/langtest"
)

func TestAModulesProcedureIsBlamedForTheLibrary(t *testing.T) {
	p := langtest.New(t, "s390x")
	p.Library.Name = "libgfortran.so.5"
	frames := append(langtest.InLibrary("", "_gfortran_transfer_array_write"), langtest.Frames("__solver_MOD_assemble", "MAIN__")...)
	p.Fault(frames...).Expect(t, report.NullDereference, "", "solver::assemble")
}
