package arm

import "corestack/internal/arch"

// condition is the four bits that say when an instruction runs. An odd one is the opposite of the even one before it.
type condition uint8

const always condition = 14

var conditionNames = [...]string{"eq", "ne", "cs", "cc", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", always: ""}

// test states the condition by the flags that it fails with.
func (c condition) test() arch.Condition {
	// These have a bit for each of the 16 values of the flags in which the one flag is set.
	const negative, zero, carry, overflow arch.Condition = 0xff00, 0xf0f0, 0xcccc, 0xaaaa
	const atLeast = ^(negative ^ overflow)
	if c == always {
		return arch.Always
	}
	evenHolds := [...]arch.Condition{zero, carry, negative, overflow, carry &^ zero, atLeast, atLeast &^ zero}[c/2]
	if c%2 == 0 {
		return ^evenHolds
	}
	return evenHolds
}

// ifThenState is the CPU's ITSTATE. An IT instruction puts up to four that follow under a condition or its opposite.
// The upper half is the condition of the next one, and the lower half has a bit for each further one and then a 1.
type ifThenState uint8

func (s ifThenState) isInBlock() bool { return s&0xf != 0 }

func (s ifThenState) condition() condition {
	if !s.isInBlock() {
		return always
	}
	return min(condition(s>>4), always)
}

// next returns the state for the following instruction.
func (s ifThenState) next() ifThenState {
	if isLast := s&7 == 0; isLast {
		return 0
	}
	return s&0xe0 | s<<1&0x1f
}

// An ifThenState is the argument of an IT instruction.
func (ifThenState) IsArg() {}

func (s ifThenState) String() string {
	if s.condition() == always {
		return "al"
	}
	return conditionNames[s.condition()]
}

// pattern has a "t" for each instruction after the first that has the same condition, and an "e" for the opposite.
func (s ifThenState) pattern() (letters string) {
	for later := s.next(); later.isInBlock(); later = later.next() {
		if later.condition() == s.condition() {
			letters += "t"
		} else {
			letters += "e"
		}
	}
	return letters
}
