package inspect

import (
	"bytes"
	"cmp"
	"debug/elf"
	"path"
	"slices"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/inspect/address"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/walk/flow"
)

// location is an address that has been looked up.
type location struct {
	pc uint64
	// lookup is the address to name. For a return address, it lies in the call before.
	lookup uint64
	// isNamed says that it is the very start of a function or the like, and so is not meant as a return address.
	isNamed bool
	// absent is set for a line of a stack that could not be looked up.
	absent *report.Frame
}

func locationAt(addr uint64) location { return location{pc: addr, lookup: addr} }

func located(addr uint64, a address.Address) location {
	found := locationAt(addr)
	found.isNamed = a.Name != "" && a.Offset == 0
	return found
}

// lineRole is what the code shows a stack's address to be.
type lineRole uint8

const (
	// noLine precedes the first.
	noLine lineRole = iota
	inAbsentCode
	afterCall
	afterNoCall
	inTrampoline
)

// elfLocator looks up addresses in a core or an ELF file. It takes the lines of a stack in their order.
type elfLocator struct {
	*elfScope
	analyzer *flow.Analyzer
	// isOtherRun says that a line has shown its module at another address than this process had it at.
	isOtherRun bool
	// doubted are the modules of which the lines show another build.
	doubted  map[*module.Module]bool
	warnings []report.Warning

	previous       location
	previousRole   lineRole
	previousModule string
}

func newELFLocator(scope *elfScope) *elfLocator {
	return &elfLocator{elfScope: scope, doubted: map[*module.Module]bool{}}
}

func (l *elfLocator) locate(a address.Address) (location, error) {
	if a.Line == nil {
		addr, err := address.Resolve(a, l)
		return located(addr, a), err
	}
	addr, err := l.resolveLine(a)
	if err != nil {
		l.previousRole = inAbsentCode
		if strings.Contains(a.Name, "sigreturn") || strings.Contains(a.Name, "sigtramp") {
			l.previousRole = inTrampoline
		}
		l.previousModule = a.Module
		return location{}, err
	}
	found, role := l.classify(addr, a)
	l.previous = found
	l.previousRole = role
	l.previousModule = a.Module
	return found, nil
}

// frameAsPrinted has only what the line itself says.
func frameAsPrinted(a address.Address) *report.Frame {
	frame := &report.Frame{Function: symbolize.FunctionName(a.Name)}
	if a.Line.PC != 0 {
		frame.PC = new(report.Address(a.Line.PC))
	}
	if a.Module != "" {
		frame.Module = path.Base(a.Module)
	}
	if a.Form == address.ModuleOffset {
		frame.ModuleAddress = new(report.Address(a.Offset))
	} else if a.Name != "" {
		frame.Offset = new(report.Offset(a.Offset))
	}
	return frame
}

// resolveLine goes by the module and the offset, since the line's pc may be of another run.
func (l *elfLocator) resolveLine(a address.Address) (uint64, error) {
	const pageSize = 4 << 10
	pc := a.Line.PC
	holder := l.modules.At(pc)
	if a.Form == address.Number {
		hasFile := holder != nil && holder.File() != nil
		isFixed := hasFile && holder.File().Type == elf.ET_EXEC
		isCode := hasFile && holder.File().IsCode(pc)
		mayHaveMoved := l.isOtherRun || l.core == nil && !isCode
		if mayHaveMoved && !isFixed {
			return 0, report.Usage.Fail("an address with no module beside it holds only for its own run; give that run's core")
		}
		return pc, nil
	}
	isUnknownModule := len(l.Modules(a.Module)) == 0
	// In the dump's own run the pc tells the module, whatever the program called itself.
	if isUnknownModule && l.core != nil && holder != nil {
		renamed := a
		renamed.Module = cmp.Or(holder.Path, holder.Name)
		addr, err := address.Resolve(renamed, l)
		if err == nil && addr == pc && holder.Bias() != 0 {
			return pc, nil
		}
	}
	if isUnknownModule {
		return 0, l.noModule(a.Module)
	}
	found, err := address.Meanings(a, l)
	if err != nil {
		return 0, err
	}
	// Files are moved by whole pages, so the pc's low bits choose among namesakes, and show another build.
	mask := l.modules.CPU().AddressMask
	offsetInPage := func(addr uint64) uint64 { return (addr & mask) % pageSize }
	contradictsPC := func(d address.Definition) bool { return offsetInPage(d.Base+a.Offset) != offsetInPage(pc) }
	fitting := slices.DeleteFunc(slices.Clone(found), contradictsPC)
	if pc != 0 && len(fitting) == 0 {
		l.doubted[l.modules.At(found[0].Start)] = true
		return 0, report.Usage.Fail("the offsets in %.80s do not fit their addresses, so the line is of another build; name the build that printed it", a.Module)
	}
	if pc == 0 || len(fitting) > 1 {
		return address.Resolve(a, l)
	}
	addr := fitting[0].Base + a.Offset
	l.isOtherRun = l.isOtherRun || addr&mask != pc&mask
	return addr, nil
}

func (l *elfLocator) noModule(name string) error {
	if l.core == nil {
		return report.Usage.Fail("%.80s is not the file %s, so its addresses cannot be named; give a file of that name, or any core of the program", name, l.Program())
	}
	return report.Usage.Fail("the dump has no module %.80s, so its addresses cannot be named; give that file instead of the dump", name)
}

// classify finds the role of a line's address, and moves the lookup back into the call if it is a return address.
func (l *elfLocator) classify(addr uint64, a address.Address) (location, lineRole) {
	cpu := l.modules.CPU()
	if cpu.Decode == nil {
		return locationAt(addr), inAbsentCode
	}
	inThumb := cpu.IsThumb(addr)
	addr &= cpu.AddressMask
	if l.isTrampoline(addr) {
		return locationAt(addr), inTrampoline
	}
	// On SPARC, glibc prints the address of the call itself.
	resumesAt := addr
	if a.Line.IsGlibc {
		resumesAt += cpu.ReturnOffset
	}
	inCall := location{pc: addr, lookup: cpu.InsideCall(resumesAt)}
	call, followsCall := cpu.CallBefore(arch.CodePointer(resumesAt, inThumb), l.modules.Code)
	if mayHaveLostSet := cpu.HasThumb() && !inThumb; mayHaveLostSet && !followsCall {
		call, followsCall = cpu.CallBefore(arch.CodePointer(resumesAt, true), l.modules.Code)
	}
	switch {
	case a.Line.IsStopped || l.previousRole == inTrampoline:
		return locationAt(addr), afterCall
	case followsCall && l.wasInterrupted(call, a):
		return locationAt(addr), afterCall
	case followsCall:
		return inCall, afterCall
	case len(l.modules.Code(inCall.lookup)) == 0:
		return l.betweenFunctions(inCall), inAbsentCode
	}
	// One such address may be where a signal struck. A handler may print that twice.
	if l.previousRole == afterNoCall && l.previous.pc != addr {
		l.doubt(addr)
	}
	return locationAt(addr), afterNoCall
}

// betweenFunctions serves a debug file, which has no code. No call returns to a function's start from the padding before it.
func (l *elfLocator) betweenFunctions(inCall location) location {
	if name, _ := l.modules.SymbolAt(inCall.lookup); name == "" {
		return locationAt(inCall.pc)
	}
	return inCall
}

func (l *elfLocator) isTrampoline(addr uint64) bool {
	cpu := l.modules.CPU()
	code := l.modules.Code(addr)
	return slices.ContainsFunc(cpu.Ports[arch.Linux].Trampolines, func(t arch.Trampoline) bool {
		return len(t.Code) > 0 && bytes.HasPrefix(code, []byte(strings.Join(t.Code, "")))
	})
}

// wasInterrupted serves where the line before may be a trampoline whose code is not at hand. It is one if the call cannot have left its module.
func (l *elfLocator) wasInterrupted(call arch.Inst, a address.Address) bool {
	const nowhere = 0
	cpu := l.modules.CPU()
	followsOtherModule := a.Line.IsGlibc && l.previousRole == inAbsentCode && l.previousModule != a.Module
	if !followsOtherModule || !call.Direct || !cpu.CanAnalyze() {
		return false
	}
	if _, isStub := l.modules.StubAt(call.Target); isStub {
		return false
	}
	if l.analyzer == nil {
		l.analyzer = flow.New(cpu, l.modules)
	}
	return !l.analyzer.Reaches(call.TargetPointer(), nowhere)
}

func (l *elfLocator) doubt(addr uint64) {
	m := l.modules.At(addr)
	if m == nil || l.doubted[m] {
		return
	}
	l.doubted[m] = true
	l.warnings = append(l.warnings, report.MismatchedModule.Warn(
		"the stack's addresses follow no calls in %s, so it seems to be of another build, and its names may be wrong; name the build that printed it", m.Name))
}
