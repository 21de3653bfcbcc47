package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/report"
	"corestack/tools/fixture"
)

func printValues(t *testing.T, args ...string) (values report.Values) {
	t.Helper()
	got := corestack(append([]string{"print", "--json"}, args...)...)
	if err := json.Unmarshal([]byte(got.stdout), &values); err != nil || got.status != exitReport {
		t.Fatalf("print %q: exit %d, %v: %s", args, got.status, err, got.stderr)
	}
	return values
}

func frameNumber(thread report.Thread, function string) string {
	return fmt.Sprint(slices.Index(functions(thread), function))
}

func TestPrintInAFrame(t *testing.T) {
	forEachCPU(t, func(t *testing.T, _ *arch.Arch, dir string) {
		core := fixture.Path(dir, "orders.core")
		frame := frameNumber(backtrace(t, core).Threads[0], "close_day")
		for expression, want := range map[string]report.Evaluated{
			"orders[1].price":                       {Type: "int", Value: "80"},
			"*orders->customer":                     {Type: "customer", Value: "{id = 7, discount = 10}"},
			"(&orders[2])[-1].customer->discount":   {Type: "volatile int", Value: "10"},
			"((int *)orders[0].customer)[1]":        {Type: "int", Value: "10"},
			"((struct order *)&orders)[2].customer": {Type: "customer *", Value: "0x0"},
			"(char)orders[0].price":                 {Type: "char", Value: "120 'x'"},
			"orders[2].customer->id":                {Type: "int", Unavailable: "the pointer is null"},
			"orders[3].price":                       {Type: "int", Unavailable: "the subscript 3 is outside the array's bounds, 0 to 2"},
			"orders[0].cost":                        {Unavailable: "order has no member cost"},
		} {
			want.Expression = expression
			want.Origin = "a variable of close_day"
			expect(t, expression, printValues(t, core, "--frame", frame, expression).Values[0], want)
		}
	})
}

func TestPrintTakesTheBlamedFrameOfAnyThread(t *testing.T) {
	core := fixture.Path("s390x", "threads.core")
	crashed := printValues(t, core, "queue", "stacks[3]", "*(int *)16", "delay")
	expect(t, "the function", crashed.Function, "dispatch")
	expect(t, "the argument", crashed.Values[0].Value, "0x0")
	expectText(t, crashed.Values[1].Origin+": "+crashed.Values[1].Unavailable, "the static stacks of threads.c: the subscript 3 is outside")
	expect(t, "a wild pointer's target", crashed.Values[2].Unavailable, "its memory at 0x10 is not mapped")
	expectText(t, crashed.Values[3].Unavailable, "no variable has this name")

	r := backtrace(t, core)
	worker := r.Threads[1]
	frame := frameNumber(worker, "sleep_for")
	got := corestack("print", core, "--thread", string(worker.ID), "--frame", frame, "delay")
	expect(t, "the text", got.stdout, "delay = {3600, 0}\n    volatile long int[2], from a variable of sleep_for\n")
}

func TestPrintRefuses(t *testing.T) {
	core := fixture.Path("m68k", "orders.core")
	for _, test := range []struct {
		args    []string
		status  exitStatus
		message string
	}{
		{args: []string{core}, status: exitUsage, message: "at least one expression"},
		{args: []string{"no/such/core", "a", "a[1"}, status: exitUsage, message: "expected ] at column 4 of the expression: a[1<here>"},
		{args: []string{core, strings.Repeat("*", 5000) + "a"}, status: exitUsage, message: "the limit of 4096 bytes"},
		{args: []string{core, "a", "--frame", "99"}, status: exitUsage, message: "has no frame 99"},
		{args: []string{core, "a", "--thread", "99999"}, status: exitUsage, message: "has no thread 99999"},
		{args: []string{zosPath("o2"), "a"}, status: exitNoReport, message: "describes no variables"},
		{args: []string{fixture.Path("m68k", "orders"), "a"}, status: exitNoReport, message: "is an executable"},
	} {
		got := corestack(append([]string{"print"}, test.args...)...)
		expect(t, test.message+": the exit status", got.status, test.status)
		expectText(t, got.stderr, test.message)
	}
}

func TestPrintWithholdsWhatAnotherBuildDescribes(t *testing.T) {
	core := copyOf(t, "s390x", "orders.core", t.TempDir(), "core")
	got := printValues(t, core, "-e", fixture.Path("s390x", "threads"), "--allow-mismatch", "stacks[0][0]").Values[0]
	expect(t, "the reason", got.Unavailable, "the file is another build")
}

func TestFullFollowsAPointerOneLevel(t *testing.T) {
	r := backtrace(t, fixture.Path("x86-64", "orders.core"), "--full")
	_, target, _ := strings.Cut(variable(r, "price_order", "order").Value, ": ")
	expect(t, "what the argument leads to", target, "{customer = 0x0, price = 45}")
	expect(t, "a member is followed", strings.Contains(variable(r, "close_day", "orders").Value, "discount"), false)
}

func FuzzPrint(f *testing.F) {
	for _, seed := range []string{"*orders->customer", "((struct order *)&orders)[2].customer[-9]", "(double)*(char *)regular", "&(void)0", "(order)orders[0]"} {
		f.Add(seed)
	}
	core := fixture.Path("sparc64", "orders.core")
	frame := frameNumber(backtrace(f, core).Threads[0], "close_day")
	f.Fuzz(func(t *testing.T, expression string) {
		expectSurvival(t, []string{"print", core, "--frame", frame, "--", expression})
	})
}

func TestPrintShowsAGlobalsNameWithoutAnEscape(t *testing.T) {
	got := corestack("print", fixture.Path("s390x", "deadlock.core"), "::accounts.owner")
	expectText(t, got.stdout, "(::accounts.owner) = 23\n")
}
