package python_test

import (
	"testing"

	"corestack/internal/report"
	"corestack/tools/langtest"
)

func TestWhoseFramesTheyAre(t *testing.T) {
	for file, want := range map[string]string{
		"python3.11": "name_of", "libpython3.13t.so.1.0": "name_of", "python": "name_of", "libboost_python311.so": "lookup", "python3-tool": "lookup",
	} {
		p := langtest.New(t, "s390x")
		p.Library.Name = file
		p.Fault(append(langtest.InLibrary("lookup"), langtest.Frames("name_of")...)...).Expect(t, report.NullDereference, "", want)
	}
}

func TestAnInterpreterThatIsLinkedIn(t *testing.T) {
	p := langtest.New(t, "m68k")
	frames := langtest.Frames("PyObject_Repr", "PyInit_shop")
	p.Fault(frames...).Expect(t, report.NullDereference, "", "PyObject_Repr")
	p.Program.Variable("_PyRuntime", 0)
	p.Fault(frames...).Expect(t, report.NullDereference, "", "PyInit_shop")
}

func TestTheProgramThatRanAScriptIsNotToBlame(t *testing.T) {
	p := langtest.New(t, "s390x")
	p.Library.Name = "libpython3.12.so.1.0"
	frames := append(langtest.InLibrary("list_sort", "PyObject_Vectorcall", "_PyEval_EvalFrameDefault", "PyRun_SimpleString"), langtest.Frames("main")...)
	p.Fault(frames...).Expect(t, report.NullDereference, "", "list_sort")
}
