package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"corestack/internal/inspect"
	"corestack/internal/inspect/address"
	"corestack/internal/render"
)

const addressHelp = `ADDRESS is a number in hex, &NAME, FUNCTION+0x10, MODULE+0x10, REGISTER+0x10,
or a frame as a report or glibc's backtrace_symbols prints it.`

// addressInput gives a symbolizer the addresses that the user has listed.
type addressInput struct {
	symbolizer *inspect.Symbolizer
	answers    render.PlacesWriter
	// complaints is told of bad lines with each batch, since a caller may be waiting for their answers.
	complaints  io.Writer
	hasAnswered bool

	// isLog says that a line of a stack has been seen. Other lines are then the log's own text.
	isLog bool
	// lastLine is the last line of a stack.
	lastLine address.StackLine

	lineCount int
	// badLines counts those that are no address, and that the user has not been told of. badLine is the error of the first.
	badLines int
	badLine  error
	// complaint is the first that was made.
	complaint error
}

func (in *addressInput) readArguments(args []string) error {
	for _, arg := range args {
		frames := address.ParseStackLine(arg)
		isPastedStack := frames != nil && frames[0].Line.PC != 0
		add := in.addList
		if isPastedStack {
			add = in.addLines
		}
		if err := add(arg); err != nil {
			return err
		}
	}
	return in.answer()
}

func (in *addressInput) readLines(source io.Reader) error {
	batches := newBatchReader(source)
	defer batches.close()
	for {
		lines, end := batches.next()
		if err := in.addLines(withoutColors(lines)); err != nil {
			return err
		}
		if err := in.answer(); err != nil {
			return err
		}
		if errors.Is(end, io.EOF) {
			return nil
		}
		if end != nil {
			return end
		}
	}
}

// answer writes the names of the addresses so far.
func (in *addressInput) answer() error {
	in.hasAnswered = true
	warnings, err := in.symbolizer.Flush(in.answers)
	if err != nil {
		return err
	}
	if err := in.answers.EndBatch(warnings); err != nil {
		return cannotWriteOutput(err)
	}
	in.complain()
	return nil
}

// complain does not end the run, since a stack may still follow and show that the bad lines were a log's.
func (in *addressInput) complain() {
	if in.badLines > 1 {
		in.badLine = fmt.Errorf("%w; %d lines up to line %d have no answer", in.badLine, in.badLines, in.lineCount)
	}
	if in.badLine != nil && !in.isLog {
		fmt.Fprintln(in.complaints, "corestack:", render.Printable(in.badLine.Error()))
		in.complaint = cmp.Or(in.complaint, in.badLine)
	}
	in.badLine = nil
	in.badLines = 0
}

// firstComplaint is nil if there was none, or if the input has turned out to be a log.
func (in *addressInput) firstComplaint() error {
	if in.isLog {
		return nil
	}
	return in.complaint
}

func (in *addressInput) addLines(lines string) error {
	for line := range strings.Lines(lines) {
		in.isLog = in.isLog || address.ParseStackLine(line) != nil
	}
	for line := range strings.Lines(lines) {
		in.addLine(line)
		if !in.symbolizer.IsFull() {
			continue
		}
		if err := in.answer(); err != nil {
			return err
		}
	}
	return nil
}

func (in *addressInput) addLine(line string) {
	in.lineCount++
	if in.isLog && (in.addStackLine(line) || !isPlainlyAddress(line)) {
		return
	}
	if err := in.addList(line); err != nil {
		in.badLines++
		in.badLine = cmp.Or(in.badLine, fmt.Errorf("line %d: %w", in.lineCount, err))
	}
}

// isPlainlyAddress tells an address from the words and numbers of a log.
func isPlainlyAddress(line string) bool {
	return strings.Contains(line, "0x") && len(strings.Fields(line)) == 1
}

// addStackLine adds the frames of a line of a stack. It returns false for any other line.
func (in *addressInput) addStackLine(line string) bool {
	frames := address.ParseStackLine(line)
	for _, frame := range frames {
		// The first line of a pc stands for all the calls that are inlined there.
		isRepeat := in.lastLine.IsInlined && in.lastLine.PC == frame.Line.PC
		in.lastLine = *frame.Line
		if !isRepeat {
			in.symbolizer.AddFrame(frame)
		}
	}
	return frames != nil
}

func (in *addressInput) addList(line string) error {
	list, err := address.ParseList(line)
	if err != nil {
		return err
	}
	for _, a := range list {
		if err := in.symbolizer.Add(a); err != nil {
			return err
		}
	}
	return nil
}

var colorCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;]*[mK]") })

// withoutColors is for a log that was saved from a terminal.
func withoutColors(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return colorCode().ReplaceAllString(text, "")
}
