package main

import (
	"bufio"
	"cmp"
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
	// lastLine is the last of those.
	lastLine address.StackLine
}

func (in *addressInput) readArguments(args []string) error {
	for _, arg := range args {
		var err error
		frames := address.ParseStackLine(arg)
		if isPastedStack := frames != nil && frames[0].Line.PC != 0; isPastedStack {
			err = in.addLines(strings.Split(arg, "\n"), 1)
		} else {
			err = in.addList(arg)
		}
		if err != nil {
			return err
		}
	}
	return in.answer()
}

// readLines answers at the end; or for a caller that may await each answer, whenever no more lines are waiting.
func (in *addressInput) readLines(source io.Reader) error {
	lines := bufio.NewReaderSize(transform.NewReader(source, unicode.BOMOverride(unicode.UTF8.NewDecoder())), 1<<20)
	var waiting []string
	hasComplained := false
	for number := 1; ; {
		line, err := lines.ReadString('\n')
		isEnd := errors.Is(err, io.EOF)
		if err != nil && !isEnd {
			return report.Unreadable.Fail("the addresses cannot be read: %v", err)
		}
		waiting = append(waiting, withoutColors(line))
		isAwaited := in.complaints != nil && lines.Buffered() == 0
		if !isEnd && !isAwaited {
			continue
		}

		badLine := in.addLines(waiting, number)
		number += len(waiting)
		waiting = nil
		if badLine != nil && in.complaints == nil {
			return badLine
		}
		if err := in.answer(); err != nil {
			return err
		}
		// A stack may still follow, and show that the line was a log's.
		if badLine != nil {
			fmt.Fprintln(in.complaints, "corestack:", render.Printable(badLine.Error()))
			hasComplained = true
		}
		if isEnd && hasComplained && !in.isLog {
			return exitUsage
		}
		if isEnd {
			return nil
		}
	}
}

// addLines takes the number of the first. It returns the error of the first that is no address, unless the input is a log.
func (in *addressInput) addLines(lines []string, number int) (badLine error) {
	in.isLog = in.isLog || slices.ContainsFunc(lines, func(line string) bool { return address.ParseStackLine(line) != nil })
	for i, line := range lines {
		if in.addStackLine(line) {
			continue
		}
		if in.isLog && !isPlainlyAddress(line) {
			continue
		}
		if err := in.addList(line); err != nil && !in.isLog {
			badLine = cmp.Or(badLine, fmt.Errorf("line %d: %w", number+i, err))
		}
	}
	return badLine
}

// isPlainlyAddress tells one from the words and numbers of a log.
func isPlainlyAddress(line string) bool {
	return strings.Contains(line, "0x") && len(strings.Fields(line)) == 1
}

// addStackLine reports whether the line is one.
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
