package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"

	"corestack/internal/report"
	"corestack/tools/fixture"
)

func TestACoProcessGetsEachAnswer(t *testing.T) {
	for _, format := range []string{"text", "json"} {
		command := process(t, "symbolize", "--no-lines", "--format", format, fixture.Path("m68k", "orders"))
		questions := must(command.StdinPipe())
		answers := bufio.NewReader(must(command.StdoutPipe()))
		expect(t, "starting", command.Start(), nil)
		var whole string
		ask := func(text, want string) {
			must(io.WriteString(questions, text))
			for line := ""; !strings.Contains(line, want); whole += line {
				line = must(answers.ReadString('\n'))
			}
		}
		ask("0\n", "0x0")
		ask("main\ntotal_", "main")
		ask("orders\n", "total_orders")
		ask(strings.Repeat("main\n", 1000)+"close_day\n", "close_day")
		expect(t, "closing", questions.Close(), nil)
		whole += string(must(io.ReadAll(answers)))
		expect(t, "the end", command.Wait(), nil)
		if format == "json" {
			expect(t, "the number of answers", len(listing[report.Places](t, result{stdout: whole}).Addresses), 1004)
		}
	}
}

// endOfInput notes how much had been written when it was reached.
type endOfInput struct {
	output  *countingWriter
	written int64
}

func (e *endOfInput) Read([]byte) (int, error) {
	e.written = e.output.count.Load()
	return 0, io.EOF
}

type countingWriter struct{ count atomic.Int64 }

func (w *countingWriter) Write(p []byte) (int, error) {
	w.count.Add(int64(len(p)))
	return len(p), nil
}

func TestAnswersComeBeforeTheInputEnds(t *testing.T) {
	line := fmt.Sprintf("%-4095s\n", "0x1000")
	lines := strings.Repeat(line, 2*fullBatch/len(line))
	for _, format := range []string{"text", "json"} {
		end := &endOfInput{output: &countingWriter{}}
		args := []string{"symbolize", "--format", format, fixture.Path("m68k", "orders")}
		expect(t, "the exit status", run(args, io.MultiReader(strings.NewReader(lines), end), end.output, io.Discard), exitReport)
		expect(t, format+": all but one batch was written by then", end.written > end.output.count.Load()/3, true)
	}
}

func TestAFailureAfterSomeAnswersEndsTheirObject(t *testing.T) {
	for _, test := range []struct {
		rest, want string
		status     exitStatus
	}{
		{rest: "no_such_name\nnor_this\n", want: "2 lines up to line 3 have no answer", status: exitUsage},
		{rest: strings.Repeat("1 ", 1_000_001), want: "more than 1000000 addresses", status: exitUsage},
		{rest: strings.Repeat("a", 2*maxLine), want: "longer than 16 MiB", status: exitNoReport},
	} {
		got := piped([]byte("main\n"+test.rest), "symbolize", "--json", fixture.Path("m68k", "orders"))
		var object struct {
			report.Places
			Status report.Status
			Error  report.Failure
		}
		expect(t, "parsing", json.Unmarshal([]byte(got.stdout), &object), nil)
		expect(t, "the exit status", got.status, test.status)
		expect(t, "the status", object.Status, report.Failed)
		expect(t, "the number of answers", len(object.Addresses), 1)
		expect(t, "the lines on stderr", strings.Count(got.stderr, "\n"), 1)
		expectText(t, object.Error.Message, test.want)
	}
}
