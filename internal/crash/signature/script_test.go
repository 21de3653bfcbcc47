package signature_test

import (
	"strings"
	"testing"

	"corestack/internal/format/debuginfo"
	"corestack/internal/report"
	"corestack/internal/symbolize"
)

// pythonStack is stack, where NAME@FILE is a Python frame, and a name that starts with Py or _Py is the interpreter's.
func pythonStack(text string) *report.Thread {
	thread := stack(text, report.Outermost)
	for _, frame := range thread.Frames {
		name, file, isScript := strings.Cut(frame.Function, "@")
		if isScript {
			frame.Function, frame.File, frame.Module, frame.Language = name, file, "", report.Python
		} else if strings.HasPrefix(strings.TrimPrefix(name, "_"), "Py") {
			frame.Module = "python3.12"
		}
	}
	return thread
}

func TestPythonCallersAreSigned(t *testing.T) {
	const (
		eval     = ", _PyEval_EvalFrameDefault, "
		standard = "@/usr/lib/python3.12/"
		packages = "@/venv/lib/python3.12/site-packages/"
		bottom   = "<module>@app.py" + eval + "Py_RunMain, main"
	)
	for _, test := range []struct {
		kind         report.Kind
		frames, want string
	}{
		{frames: "peek, PyCall, weigh@a.py, key@a.py, rank@a.py, " + bottom, want: "peek | weigh | key"},
		{frames: "a, b, c, PyCall, weigh@a.py, " + bottom, want: "a | b | c"},
		{frames: "PyDict_Get, string_at" + standard + "ctypes/__init__.py" + eval + "parse@a.py" + eval + "relay, " + bottom, want: "parse | relay"},
		{frames: "PyDict_Get, <listcomp>@a.py, abort@a.py, clone@a.py, " + bottom, want: "abort | clone"},
		{frames: "PyDict_Get, " + bottom, want: "<module> in app.py"},
		{frames: "peek, load" + packages + "shop/db.py, test_load@t.py, call" + packages + "_pytest/python.py, " + bottom, want: "peek | load | test_load"},
		{frames: "PyDict_Get, worker@a.py, run" + standard + "threading.py" + eval + "PyThread_run", want: "worker"},
		{frames: "PyDict_Get, test_dict" + standard + "test/test_dict.py, _load@<frozen importlib._bootstrap>, " + bottom, want: "test_dict"},
		{frames: "PyDict_Get, scan" + standard + "json/decoder.py, loads" + standard + "json/__init__.py" + eval + "host, main", want: "scan | loads | host"},
		{kind: report.StackOverflow, frames: strings.Repeat("descend@a.py"+eval+"PyIter_Next, ", 40) + bottom, want: "descend"},
		{kind: report.StackOverflow, frames: strings.Repeat("PyObject_Repr, ", 400) + bottom, want: "PyObject_Repr"},
	} {
		thread := pythonStack(test.frames)
		got := sign(&report.Crash{Kind: test.kind, Frame: judge().Blame(thread.Frames, 0)}, thread, "")
		if strings.Join(got.Frames, " | ") != test.want || got.Quality != report.Strong {
			t.Errorf("%.100s: got %+v", test.frames, got)
		}
	}
}

func TestThePlaceOfAPythonFunction(t *testing.T) {
	placeOf := func(file, qualifiedName string) report.Place {
		frame := &report.Frame{File: file, QualifiedName: qualifiedName}
		frame.Language = report.Python
		return symbolize.Place(frame, debuginfo.Call{})
	}
	place := placeOf("/ci/1/shop.py", "Cart.add.<locals>.<lambda>")
	for _, same := range []report.Place{placeOf("/ci/2/shop.py", ""), placeOf("shop.py", "Cart.add.<locals>.<listcomp>.<lambda>")} {
		if place.Differs(same) {
			t.Errorf("%v differs from %v", place, same)
		}
	}
	if other := placeOf("/ci/1/shop.py", "Order.add.<locals>.<lambda>"); !place.Differs(other) {
		t.Errorf("%v is taken for %v", place, other)
	}
}
