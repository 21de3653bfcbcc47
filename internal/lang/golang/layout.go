package golang

import "corestack/internal/arch"

// Words of a goroutine's record, the struct g in runtime/runtime2.go. They hold from Go 1.18 on.
const (
	gStackLow  = 0 // stack.lo
	gStackHigh = 1 // stack.hi
	gPanic     = 4 // _panic
	gThread    = 6 // m
	gSavedSP   = 7 // sched.sp
	gSavedPC   = 8 // sched.pc
	gItself    = 9 // sched.g
)

// These words of g lie one further in some releases.
const (
	// gSavedLink is sched.lr, and gSyscallSP is followed by syscallpc. They lie further before Go 1.25, whose gobuf lost the field ret.
	gSavedLink = 11
	gSyscallSP = 13
	// gTopSP is stktopsp. It lies further in Go 1.23 and 1.24, which have both ret and syscallbp.
	gTopSP = 16
)

// After stktopsp come these fields:
//
//	param unsafe.Pointer, atomicstatus, stackLock uint32, goid uint64, schedlink uintptr, waitsince int64, waitreason uint8
type stateOffsets struct{ topSP, status, id, waitReason uint64 }

func stateOffsetsFrom(topSPWord, wordSize int) stateOffsets {
	word := uint64(wordSize)
	var at stateOffsets
	at.topSP = uint64(topSPWord) * word
	at.status = at.topSP + 2*word
	at.id = at.status + 4 + 4
	at.waitReason = at.id + 8 + word + 8
	return at
}

// The fields of g that describe a fault lie at a place that varies, in this order:
//
//	sig uint32, writebuf []byte, sigcode0, sigcode1, sigpc
//
// These are the words before sigpc.
const (
	faultAddress  = -1 // sigcode1
	faultWritebuf = -5
)

// mSystemGoroutine is the word of a thread's record, the struct m, that is g0. That g stands for the thread's own stack.
const mSystemGoroutine = 0

// A type's record is abi.Type, in internal/abi/type.go. Its kind is a byte after two words, a hash and three other bytes.
const (
	typeWordsBeforeKind = 2
	typeBytesBeforeKind = 7

	kindMask      = 31
	kindInt       = 2
	kindChannel   = 18
	kindFunction  = 19
	kindInterface = 20
	kindMap       = 21
	kindSlice     = 23
	kindString    = 24
)

// abi is how Go code uses a CPU, as cmd/compile/abi-internal.md says.
type abi struct {
	// goroutine holds the register that points at the running goroutine, by its DWARF number. On i386 none does.
	goroutine arch.RegSet
	// leastFrame is the size of the smallest frame, where there is a link register.
	leastFrame int64
	// argumentsAt is where a frame has those that it passes on the stack.
	argumentsAt uint64
	// cgoSlots has an entry for each layout of asmcgocall's frame on the thread's stack.
	cgoSlots []cgoSlots
	// handlerHasCFrame says that the runtime's signal handler builds a C frame, which Go's table does not describe.
	handlerHasCFrame bool
}

// cgoSlots are the words in which asmcgocall keeps the g that called it, and how much of its stack that had used.
type cgoSlots struct{ goroutine, depth int }

// Each ABI of MIPS has both byte orders.
var (
	o32 = abi{goroutine: arch.SetOf(30), leastFrame: 4, argumentsAt: 4, cgoSlots: []cgoSlots{{goroutine: 4, depth: 5}}}
	n64 = abi{goroutine: arch.SetOf(30), leastFrame: 8, argumentsAt: 8, cgoSlots: []cgoSlots{{goroutine: 0, depth: 1}}}
)

var abis = map[arch.Name]abi{
	// The second layout is that up to Go 1.21.
	"x86-64":  {goroutine: arch.SetOf(14), cgoSlots: []cgoSlots{{goroutine: 1, depth: 0}, {goroutine: 6, depth: 5}}},
	"i386":    {cgoSlots: []cgoSlots{{goroutine: 2, depth: 1}}},
	"s390x":   {goroutine: arch.SetOf(13), leastFrame: 8, argumentsAt: 8, cgoSlots: []cgoSlots{{goroutine: 21, depth: 20}}},
	"aarch64": {goroutine: arch.SetOf(28), leastFrame: 16, argumentsAt: 8, cgoSlots: []cgoSlots{{goroutine: 0, depth: 1}}},
	"riscv64": {goroutine: arch.SetOf(27), leastFrame: 8, argumentsAt: 8, cgoSlots: []cgoSlots{{goroutine: 0, depth: 1}}},
	"ppc64le": {goroutine: arch.SetOf(30), leastFrame: 32, argumentsAt: 32, cgoSlots: []cgoSlots{{goroutine: 5, depth: 4}}, handlerHasCFrame: true},
	"ppc64":   {goroutine: arch.SetOf(30), leastFrame: 32, argumentsAt: 32, cgoSlots: []cgoSlots{{goroutine: 5, depth: 4}}, handlerHasCFrame: true},
	"mips":    o32, "mipsel": o32, "mips64": n64, "mips64el": n64,
	"arm": {goroutine: arch.SetOf(10), leastFrame: 4, argumentsAt: 4, cgoSlots: []cgoSlots{{goroutine: 5, depth: 4}}},
}
