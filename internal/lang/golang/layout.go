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
	// gSavedLink is sched.lr. It is one word further in the releases whose gobuf still has the field ret.
	gSavedLink = 11
)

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

	kindMask   = 31
	kindInt    = 2
	kindString = 24
)

// abi is how Go code uses a CPU, as cmd/compile/abi-internal.md says.
type abi struct {
	// goroutine holds the register that points at the running goroutine, by its DWARF number. On i386 none does.
	goroutine arch.RegSet
	// leastFrame is the size of the smallest frame, where there is a link register.
	leastFrame int64
	// handlerHasCFrame says that the runtime's signal handler builds a C frame, which Go's table does not describe.
	handlerHasCFrame bool
}

var abis = map[arch.Name]abi{
	"x86-64":  {goroutine: arch.SetOf(14)},
	"s390x":   {goroutine: arch.SetOf(13), leastFrame: 8},
	"aarch64": {goroutine: arch.SetOf(28), leastFrame: 16},
	"riscv64": {goroutine: arch.SetOf(27), leastFrame: 8},
	"ppc64le": {goroutine: arch.SetOf(30), leastFrame: 32, handlerHasCFrame: true},
	"arm":     {goroutine: arch.SetOf(10), leastFrame: 4, handlerHasCFrame: true},
}
