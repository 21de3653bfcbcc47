package address

import (
	"regexp"
	"strings"
	"sync"
)

// StackLine is what a line of a stack says, besides the place of its frame.
type StackLine struct {
	// PC is the address in the run that printed the line, or zero.
	PC uint64
	// IsGlibc says that backtrace_symbols printed it. Otherwise it is a report's.
	IsGlibc bool
	// IsStopped says that the frame is known to be at an instruction of its own, and not at a return address.
	IsStopped bool
	// IsInlined says that the next line has the same pc.
	IsInlined bool
}

// glibcPattern matches these, with or without the blank, and the first two also without their pc:
//
//	./app(main+0x1b) [0x5654cb5700db]    an exported symbol
//	./app(+0x11f7) [0x5654cb5701f7]      any other address in a file that was moved
//	./app() [0x4011e7], ./app[0x4011e7]  the same in a file that was not
//	[0x401667]                           an address in no file, or in a static program
var glibcPattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		path   = `([^\s()\[\]"'=,;|<>]*)`
		place  = `\((?:([^\s()]*)([+-](?:0x[[:xdigit:]]+|0)))?\)`
		pc     = `\[(0x[[:xdigit:]]{1,16})\]`
		pcLast = pc + `[\s"',;}]*$` // a log's prefix may have a thread's id in brackets
	)
	return regexp.MustCompile(path + `(?:` + place + `(?:\s*` + pc + `)?|` + pcLast + `)`)
})

// reportPattern matches a frame as bt and symbolize print it, with its number if it has one.
var reportPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^\s*|#(\d+)\s+)(0x[[:xdigit:]]{1,16}) in (.*)`)
})

// ParseStackLine returns the frames in a line that glibc's backtrace_symbols or a report has printed, whatever a log has put around them.
func ParseStackLine(line string) (frames []Address) {
	hasNumber := strings.Contains(line, "0x") || strings.Contains(line, "+0)")
	if len(line) > MaxLength || !hasNumber {
		return nil
	}
	if strings.Contains(line, " in ") {
		if match := reportPattern().FindStringSubmatch(line); match != nil {
			return []Address{reportFrame(match)}
		}
	}
	if !strings.ContainsAny(line, "([") {
		return nil
	}
	for _, match := range glibcPattern().FindAllStringSubmatch(line, -1) {
		if frame, ok := glibcFrame(match); ok {
			frames = append(frames, frame)
		}
	}
	return frames
}

func glibcFrame(match []string) (Address, bool) {
	symbol := match[2]
	offsetText := match[3]
	pc, hasPC := parseHex(match[4] + match[5])
	a := Address{Text: match[0], Module: match[1], Line: &StackLine{PC: pc, IsGlibc: true}}
	if offsetText == "" {
		a.Offset = pc
		if a.Module != "" {
			a.Form = ModuleOffset
		}
		return a, hasPC
	}
	offset, ok := parseHex(offsetText[1:])
	if offsetText[0] == '-' {
		offset = -offset
	}
	a.Offset = offset
	a.Form = ModuleOffset
	if symbol != "" {
		a.Form = Symbol
		a.Name = symbol
	}
	return a, ok && a.Module != ""
}

// placePattern matches the start of a frame's text, if that counts from a function or a module.
var placePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\?\? from \S+\+0x[[:xdigit:]]+|.+?[+-]0x[[:xdigit:]]+ from \S+)`)
})

// reportFrame prefers the place to the pc, since the place holds in other runs too.
func reportFrame(match []string) Address {
	number := match[1]
	pc, _ := parseHex(match[2]) // the pattern has checked it
	rest := match[3]
	a, err := parseName(placePattern().FindString(rest))
	if err != nil {
		a = Address{Text: match[2], Offset: pc}
	}
	a.Line = &StackLine{
		PC:        pc,
		IsStopped: number == "" || number == "0" || strings.Contains(rest, "[signal, "),
		IsInlined: strings.Contains(rest, " (inlined)"),
	}
	return a
}
