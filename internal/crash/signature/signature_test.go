package signature_test

import (
	"strings"
	"testing"

	"corestack/internal/crash/signature"
	"corestack/internal/lang/all"
	"corestack/internal/report"
	"corestack/internal/role"
	"corestack/internal/target"
)

// stack reads frames that are set apart by commas. A mark before a name puts it in the C library (!),
// or makes it a guess (?), a frame after a gap (_ and a space), or a trampoline (^).
func stack(text string, stop report.Stop) *report.Thread {
	thread := &report.Thread{ThreadHead: report.ThreadHead{Stop: stop}}
	for word := range strings.SplitSeq(text, ", ") {
		name, afterGap := strings.CutPrefix(word, "_ ")
		frame := &report.Frame{Function: strings.TrimLeft(name, "!?^"), Module: "app", File: "src/app.c", Line: 7, Trust: report.Exact, Role: report.Program, MayFollowGap: afterGap}
		switch {
		case name == "":
			frame.File, frame.ModuleAddress = "", new(report.Address(0x40))
		case name[0] == '!':
			frame.Module, frame.File = "libc.so.6", ""
		case name[0] == '?':
			frame.Trust = report.Guessed
		case name[0] == '^':
			frame.Role = report.Trampoline
		}
		thread.Frames = append(thread.Frames, frame)
	}
	for _, span := range judge().Spans(thread.Frames, stop, false) {
		for _, frame := range thread.Frames[span.First:span.Limit] {
			frame.Role = span.Role
		}
	}
	return thread
}

// These are stored by users. A change to any of them needs a new version.
func TestVersion1(t *testing.T) {
	const start, thread = ", !__libc_start_main, _start", ", !start_thread, !clone"
	null, overflow := report.Crash{Kind: report.NullDereference}, report.Crash{Kind: report.StackOverflow}
	for _, test := range []struct {
		crash        report.Crash
		frames, want string
		cut, weak    bool
	}{
		{crash: null, frames: "a, b, c, d, main" + start, want: "null-dereference | a | b | c"},
		{crash: null, frames: "a, b, main" + start, want: "null-dereference | a | b"},
		{crash: null, frames: "a, b, worker" + thread, want: "null-dereference | a | b"},
		{crash: null, frames: "main" + start, want: "null-dereference | main in app.c"},
		{crash: null, frames: "!__strlen_avx2, a, !, !qsort, a, b, std::sort<int*>, c, main" + start, want: "null-dereference | a | b | c"},
		{crash: null, frames: "main.less, sort.insertionSort, sort.Slice, main.rank" + start, want: "null-dereference | main.less | sort.insertionSort | sort.Slice"},
		{crash: null, frames: "shop.pick, shop.TestPick, testing.tRunner, runtime.goexit", want: "null-dereference | shop.pick | shop.TestPick"},
		{crash: null, frames: "bufio.(*Reader).fill, fmt.Fscan, main.load, main.main, runtime.main", want: "null-dereference | main.load"},
		{crash: null, frames: "parse, _cgo_1f98160fe04d_Cfunc_parse, b, main" + start, want: "null-dereference | parse | _cgo_Cfunc_parse | b"},
		{crash: null, frames: "on_alarm, ^, anywhere, main" + start, want: "null-dereference | on_alarm"},
		{crash: null, frames: "Map<int, char>::get<3>, operator<< <T>, run::{lambda(int)#2}::operator(), main" + start},
		{crash: null, frames: "Map<long>::get<4>, operator<<, run::{unnamed type}::operator(), main" + start},
		{crash: null, frames: "<Book as Drop>::drop, f::{{closure}}, main.g.func2, main" + start, want: "null-dereference | <Book as Drop>::drop | f::{lambda} | main.g.{lambda}"},
		{crash: null, frames: "a, ?b, ?c, ?main", want: "null-dereference | a", weak: true},
		{crash: null, frames: "?a, ?main", want: "null-dereference", weak: true},
		{crash: null, frames: "a, b", want: "null-dereference | a | b", cut: true, weak: true},
		{crash: null, frames: "a, b, c", want: "null-dereference | a | b | c", cut: true},
		{crash: null, frames: "a, _ b, c, main" + start, want: "null-dereference | a | b | c", weak: true},
		{crash: null, frames: "", want: "null-dereference | app+0x40", weak: true},
		{crash: report.Crash{Kind: report.Assert, Message: "n <\n 10"}, frames: "!, !abort, !, !__assert_fail, a, main" + start, want: "assert(n < 10) | a"},
		{crash: report.Crash{Kind: report.Assert}, frames: "!abort, !__assert, a, main" + start, want: "assert(line 7) | a"},
		{crash: report.Crash{Kind: report.HeapCorruption, Message: "free(): bad"}, frames: "!abort, !free, a, main" + start, want: "heap-corruption | a"},
		{crash: report.Crash{Kind: report.Exception, Exception: "Error<int>", Message: "Error<int>: 7"}, frames: "a, main" + start, want: "exception(Error) | a"},
		{crash: report.Crash{Kind: report.StackSmashing}, frames: "!__stack_chk_fail, a", want: "stack-smashing | a", cut: true},
		{crash: report.Crash{Kind: report.OtherSignal, Fault: report.Fault{Signal: "SIGQUIT"}}, frames: "a, main" + start, want: "signal(SIGQUIT) | a"},
		{crash: overflow, frames: "leaf, " + strings.Repeat("term, expr, factor, ", 30) + "parse, main" + start, want: "stack-overflow | expr | factor | term"},
		{crash: overflow, frames: "leaf, " + strings.Repeat("?expr, ?factor, ?term, ", 900) + "?main", want: "stack-overflow | expr | factor | term"},
		{crash: overflow, frames: strings.Repeat("?expr, ?factor, ?term, ", 900) + "?main", want: "stack-overflow | expr | factor | term", weak: true},
		{crash: overflow, frames: strings.Repeat("?expr, ", 900) + "?expr", want: "stack-overflow | expr", cut: true, weak: true},
		{crash: overflow, frames: "huge, b, main" + start, want: "stack-overflow | huge | b"},
	} {
		stop, quality := report.Outermost, report.Strong
		if test.cut {
			stop = report.BadFrame
		}
		if test.weak {
			quality = report.Weak
		}
		if test.want == "" {
			test.want = "null-dereference | Map::get | operator<< | run::{lambda}::operator()"
		}
		thread := stack(strings.ReplaceAll(test.frames, "int, char", "int,char"), stop)
		test.crash.Frame = judge().Blame(thread.Frames, 0)
		if got := sign(&test.crash, thread, ""); got.Text != test.want || got.Quality != quality {
			t.Errorf("%.80s: got %q, %s; want %q, %s", test.frames, got.Text, got.Quality, test.want, quality)
		}
	}
}

// musl's start-up code can bring its own lines into a program that was built without any.
func TestLinesOfStartupCodeMakeNoLibraryOfTheProgram(t *testing.T) {
	thread := stack("parse, main, !, _start_c, _start", report.Outermost)
	thread.Frames[0].File = ""
	thread.Frames[1].File = ""
	crash := &report.Crash{Kind: report.NullDereference, Frame: judge().Blame(thread.Frames, 0)}
	if got := sign(crash, thread, "").Text; got != "null-dereference | parse" {
		t.Errorf("got %q", got)
	}
}

func judge() role.Judge { return role.Judge{Runtimes: all.Runtimes(nil)} }

// sign puts each frame in a file that is named after its function. build is that of every module.
func sign(crash *report.Crash, thread *report.Thread, build string) *report.Signature {
	failure := &target.Failure{
		Crash: crash, Thread: *thread, Assertion: crash.Message,
		PlaceOf: func(i int) report.Place { return report.Place{File: thread.Frames[i].Function} },
		BuildOf: func(int) string { return build },
	}
	return signature.Of(failure, judge(), false)
}

func TestNamelessFramesThatMayBeALibrarysNeedTheirCallers(t *testing.T) {
	signNameless := func(kind report.Kind, bottom string, offsets ...report.Address) *report.Signature {
		thread := stack(strings.Repeat(", ", len(offsets))+bottom, report.Outermost)
		for i, offset := range offsets {
			thread.Frames[i].ModuleAddress = &offset
		}
		return sign(&report.Crash{Kind: kind, Frame: new(0)}, thread, "1234")
	}
	for _, test := range []struct {
		kind       report.Kind
		bottom     string
		areTwoBugs bool
	}{
		{kind: report.NullDereference, bottom: "!__libc_start_main"},
		{kind: report.NullDereference, bottom: "", areTwoBugs: true},
		{kind: report.Abort, bottom: "!__libc_start_main", areTwoBugs: true},
	} {
		one, other := signNameless(test.kind, test.bottom, 1, 2, 3, 4, 9), signNameless(test.kind, test.bottom, 1, 2, 3, 5, 9)
		if one.Quality != report.Strong || one.ID != other.ID || one.Place.Differs(other.Place) != test.areTwoBugs {
			t.Errorf("%+v: got %+v and %+v", test, one, other)
		}
	}
}

func TestWhichOfADependencysFramesAreSigned(t *testing.T) {
	for _, test := range []struct {
		module, frames, want string
		// own is the frame that is not in module.
		own    int
		isWeak bool
	}{
		{module: "libglib-2.0.so.0", frames: "compare, , g_list_sort, g_test_run, g_main", want: "compare | g_list_sort | g_test_run"},
		{module: "python3.12", frames: "PyObject_Repr, name_of, builtin_repr, _PyEval_EvalFrameDefault, run_mod", own: 1, want: "name_of"},
		{module: "python3.12", frames: "merge, list_sort, method_vectorcall, _PyEval_EvalFrameDefault, run_mod, main", own: 5, want: "merge | list_sort", isWeak: true},
		{module: "python3.12", frames: "visit_decref, gc_collect_main, Py_FinalizeEx, Py_RunMain", own: -1, want: "visit_decref | gc_collect_main | Py_FinalizeEx"},
	} {
		thread := stack(test.frames, report.Outermost)
		for i, frame := range thread.Frames {
			if i != test.own {
				frame.Module = test.module
			}
		}
		got := sign(&report.Crash{Kind: report.BadAccess, Frame: judge().Blame(thread.Frames, 0)}, thread, "")
		if strings.Join(got.Frames, " | ") != test.want || (got.Quality == report.Weak) != test.isWeak {
			t.Errorf("%s: got %+v", test.frames, got)
		}
	}
}
