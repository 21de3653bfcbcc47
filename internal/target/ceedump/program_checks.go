package ceedump

import (
	"slices"
	"strconv"

	"corestack/internal/format/mvs"
)

// One program check goes by three names: the system's abend, LE's message and PL/I's ONCODE.

var (
	// checkMessageID matches CEE3201S to CEE3215S, whose last two digits are the interruption code in decimal.
	checkMessageID = newPattern(`^CEE32(0[1-9]|1[0-5])S$`)
	onCode         = newPattern(`^\s*ONCODE=(\d+)`)
)

// onCodeInterruptions has the interruption codes for which PL/I raises each ONCODE.
var onCodeInterruptions = map[string][]uint64{
	"300":  {0x0c},             // OVERFLOW
	"310":  {0x08, 0x0a},       // FIXEDOVERFLOW
	"320":  {0x09, 0x0b, 0x0f}, // ZERODIVIDE
	"330":  {0x0d},             // UNDERFLOW
	"8091": {0x01},             // operation
	"8092": {0x02},             // privileged operation
	"8093": {0x03},             // execute
	"8094": {0x04},             // protection
	"8095": {0x05},             // addressing
	"8096": {0x06},             // specification
	"8097": {0x07},             // data
}

// programChecksOf returns the abends of the program checks that a message with no completion code can stand for.
func programChecksOf(id, message string) []mvs.Abend {
	codes := onCodeInterruptions[onCode.capture(message)]
	if code, err := strconv.ParseUint(checkMessageID.capture(id), 10, 8); err == nil {
		codes = []uint64{code}
	}
	var abends []mvs.Abend
	for _, code := range codes {
		abends = append(abends, mvs.Interruption{Code: code}.Abend())
	}
	return abends
}

// programChecks returns the abends of the program checks that a condition can stand for.
func (c *condition) programChecks() []mvs.Abend {
	if c.abend.IsProgramCheck() {
		return []mvs.Abend{c.abend}
	}
	return c.impliedChecks
}

// impliedAbend returns the abend of the one program check that a message can stand for. It is zero if there is none, or if there are several.
func (c *condition) impliedAbend() mvs.Abend {
	if len(c.impliedChecks) != 1 {
		return mvs.Abend{}
	}
	// One message can stand for several interruption codes, so it gives no reason.
	return mvs.Abend{System: c.impliedChecks[0].System}
}

// standsFor reports whether an abend is the condition's, whether or not its message gives the code.
func (c *condition) standsFor(abend mvs.Abend) bool {
	if c.abend.Occurred() {
		return !abendsDiffer(c.abend, abend)
	}
	return slices.ContainsFunc(c.impliedChecks, func(check mvs.Abend) bool { return check.System == abend.System })
}
