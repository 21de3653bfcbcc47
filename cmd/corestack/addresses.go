package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"corestack/internal/inspect"
	"corestack/internal/inspect/address"
	"corestack/internal/render"
	"corestack/internal/report"
)

const addressHelp = `ADDRESS is a number in hex, &NAME, FUNCTION+0x10, MODULE+0x10, REGISTER+0x10,
or a frame as a report or glibc's backtrace_symbols prints it.`

// addressInput gives a symbolizer the addresses that the user has listed.
type addressInput struct {
	symbolizer *inspect.Symbolizer
	// answer writes the names of the addresses so far.
	answer func() error
	// complaints is set for a caller that may await each answer. It is then told of a bad line at once.
	complaints io.Writer

	// isLog says that a line of a stack has been seen. Other lines are then the log's own text.
	isLog bool
	// lastLine is the last line of a stack.
	lastLine address.StackLine

	lineCount int
	// badLine is the error of the first line that is no address, and that the user has not been told of.
	badLine       error
	hasComplained bool
}

func (in *addressInput) readArguments(args []string) error {
	for _, arg := range args {
		frames := address.ParseStackLine(arg)
		isPastedStack := frames != nil && frames[0].Line.PC != 0
		if isPastedStack {
			in.addLines(strings.Split(arg, "\n"))
			continue
		}
		if err := in.addList(arg); err != nil {
			return err
		}
	}
	return in.answer()
}

// readLines answers at the end; or for a caller that may await each answer, whenever no more lines are waiting.
func (in *addressInput) readLines(source io.Reader) error {
	// maxHeld bounds the text that is held back in case a stack follows it, and maxLine one line.
	const maxHeld, maxLine = 16 << 20, 64 << 20
	limited := &io.LimitedReader{R: transform.NewReader(source, unicode.BOMOverride(unicode.UTF8.NewDecoder()))}
	lines := bufio.NewReaderSize(limited, 1<<20)
	var held []string
	heldSize := 0
	for {
		limited.N = maxLine
		line, err := lines.ReadString('\n')
		isEnd := errors.Is(err, io.EOF)
		if limited.N == 0 {
			return report.OverLimit.Fail("a line of the addresses is longer than %d MiB; give one on each line", maxLine>>20)
		}
		if err != nil && !isEnd {
			return report.Unreadable.Fail("the addresses cannot be read: %v", err)
		}
		held = append(held, withoutColors(line))
		heldSize += len(line)
		isAwaited := in.complaints != nil && lines.Buffered() == 0
		if isEnd || isAwaited || heldSize > maxHeld {
			in.addLines(held)
			held = nil
			heldSize = 0
		}
		if isEnd {
			return in.finish()
		}
		if isAwaited {
			if err := in.answerAndComplain(); err != nil {
				return err
			}
		}
	}
}

// answerAndComplain does not stop at a bad line, since a stack may still follow and show that it was a log's.
func (in *addressInput) answerAndComplain() error {
	if err := in.answer(); err != nil {
		return err
	}
	if in.badLine != nil && !in.isLog {
		fmt.Fprintln(in.complaints, "corestack:", render.Printable(in.badLine.Error()))
		in.hasComplained = true
	}
	in.badLine = nil
	return nil
}

func (in *addressInput) finish() error {
	if in.badLine != nil && !in.isLog {
		return in.badLine
	}
	if err := in.answer(); err != nil {
		return err
	}
	if in.hasComplained && !in.isLog {
		return exitUsage
	}
	return nil
}

func (in *addressInput) addLines(lines []string) {
	in.isLog = in.isLog || slices.ContainsFunc(lines, func(line string) bool { return address.ParseStackLine(line) != nil })
	for _, line := range lines {
		in.lineCount++
		if in.addStackLine(line) {
			continue
		}
		if in.isLog && !isPlainlyAddress(line) {
			continue
		}
		if err := in.addList(line); err != nil && in.badLine == nil {
			in.badLine = fmt.Errorf("line %d: %w", in.lineCount, err)
		}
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
func withoutColors(line string) string {
	if !strings.Contains(line, "\x1b") {
		return line
	}
	return colorCode().ReplaceAllString(line, "")
}
