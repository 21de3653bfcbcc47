package cause

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/memory"
)

// Words of the Go runtime's g.
const (
	gStackLow  = 0
	gStackHigh = 1
	gPanic     = 4
)

// goroutineOf returns the g whose stack holds the last of these frames, or zero.
func (d *diagnosis) goroutineOf(frames []frame) uint64 {
	sp := frames[len(frames)-1].SP
	for _, g := range d.held(frames, true) {
		if low, high := d.words.Field(g, gStackLow), d.words.Field(g, gStackHigh); low <= sp && sp < high && bits.OnesCount64(high-low) == 1 && low != 0 && d.words.Field(g, gPanic)-low < high-low {
			return g
		}
	}
	return 0
}

// goFault returns the signal that Go's handler turned into a call of sigpanic from the i'th frame.
// The goroutine keeps its number, code and address just before its pc.
func (d *diagnosis) goFault(i int) (core.Signal, bool) {
	const gWords = 64
	if i == 0 || d.frames[i-1].outer().Function != "runtime.sigpanic" {
		return core.Signal{}, false
	}
	g := d.goroutineOf(d.frames[:i])
	for at := 0; g != 0 && at < gWords; at++ {
		if d.words.Field(g, at) != d.frames[i].Lookup {
			continue
		}
		// A slice lies between the number and the code.
		name := d.Dump.Signals.Name(uint64(d.int32At(g + uint64((at-5)*d.cpu.WordSize) - 4)))
		if !slices.Contains(arch.FaultSignals, name) {
			name = d.Dump.Signals.Name(uint64(d.int32At(g + uint64((at-6)*d.cpu.WordSize))))
		}
		if slices.Contains(arch.FaultSignals, name) {
			return core.Signal{Name: name, HasAddress: true, Address: d.words.Field(g, at-1), AddressIsPage: isMemoryFault(name) && d.Dump.Port().FaultAddressIsPage}, true
		}
	}
	return core.Signal{}, false
}

// goPanic returns the text of a fatal error, or the value of a panic, which the runtime makes a string before it prints it.
func (d *diagnosis) goPanic(frames []frame) string {
	if at := named(frames, func(name string) bool { return name == "runtime.throw" || name == "runtime.fatal" }); at >= 0 {
		// The closure that prints the text holds it.
		for slot := range d.slots(frames[at : at+1]) {
			if strings.HasPrefix(d.Modules.Callee(d.words.Field(slot, 0)), frames[at].outer().Function+".func") {
				return d.text(d.words.Field(slot, 1), d.words.Field(slot, 2))
			}
		}
		return ""
	}
	at := named(frames, func(name string) bool { return name == "runtime.fatalpanic" })
	if at < 0 || at+1 == len(frames) {
		return ""
	}
	// The value comes first in the record, or after one pointer into the stack.
	record := d.words.Field(d.goroutineOf(frames[:at+2]), gPanic)
	if d.Modules.At(d.words.Field(record, 0)) == nil {
		record += uint64(d.cpu.WordSize)
	}
	return d.goValue(d.words.Field(record, 0), d.words.Field(record, 1))
}

func (d *diagnosis) goValue(typeAt, value uint64) string {
	const kindInt, kindString, kindMask = 2, 24, 31
	var kind [1]byte
	if d.Modules.At(typeAt) == nil || d.words.Read(kind[:], typeAt+uint64(2*d.cpu.WordSize)+7) != nil {
		return ""
	}
	switch kind[0] & kindMask {
	case kindString:
		return d.text(d.words.Field(value, 0), d.words.Field(value, 1))
	case kindInt:
		if number, err := d.words.At(value, 0); err == nil {
			return strconv.FormatInt(memory.SignExtend(number, 8*d.cpu.WordSize), 10)
		}
	}
	return ""
}
