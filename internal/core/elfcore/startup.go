package elfcore

import (
	"bytes"
	"iter"
	"slices"
	"unicode"
	"unicode/utf8"

	"corestack/internal/core"
	"corestack/internal/memory"
)

// The kernel puts these at the top of the first thread's stack, from low addresses to high:
//
//	argc, the argv pointers, 0, the envp pointers, 0, the auxiliary vector, ..., the arguments, the environment
//
// Programs edit the pointers, as GoogleTest does to remove its own flags. So the pointers only lead to the strings.

const (
	// maxStartupSize is above the 6 MiB that Linux allows for the strings and their pointers.
	maxStartupSize = 8 << 20
	// maxArguments tells argc from a pointer, since no stack lies this low.
	maxArguments = 1 << 20
	// unlocatedSize is how much of the top of the stack is searched for variables when the pointers cannot be found.
	unlocatedSize = 256 << 10
)

// readStartup finds the arguments and the environment of the process.
func (r *reader) readStartup() {
	stack, anchor, ok := r.firstStack()
	if !ok {
		return
	}
	vector, found := r.findAuxv(anchor)
	if !found {
		top := r.readUpwards(stack.End-min(stack.End-stack.Start, unlocatedSize), stack.End)
		r.Process.Environment = variablesIn(top)
		return
	}
	top := r.readUpwards(vector, min(stack.End, vector+maxStartupSize))
	r.Process.Arguments = r.arguments(top, r.argumentPointers(vector))
	if count := len(r.Process.Arguments); count > 0 {
		last := r.Process.Arguments[count-1]
		end := last.Start + uint64(len(last.Data))
		top = memory.Block{Start: end, Data: top.From(end)}
	}
	r.Process.Environment = variablesIn(top)
}

// firstStack returns the stack that the process started on, and an address in it that lies above the auxiliary vector.
func (r *reader) firstStack() (stack core.Mapping, anchor uint64, ok bool) {
	if stack, ok := r.Mappings.WritableRun(r.aboveAuxv); ok {
		return stack, r.aboveAuxv, true
	}
	// Where the vector points to no string, the first stack is the highest.
	var highest uint64
	for i := range r.Threads {
		if sp, known := r.Threads[i].Regs.Get(r.Arch.SP); known {
			highest = max(highest, r.Arch.StackAddress(sp))
		}
	}
	stack, ok = r.Mappings.WritableRun(highest)
	return stack, stack.End, ok && highest != 0
}

// findAuxv looks below anchor for the vector that the core's note is a copy of. It compares
// values alone, since some systems leave junk beside the keys.
func (r *reader) findAuxv(anchor uint64) (start uint64, ok bool) {
	const comparedEntries = 3
	word := uint64(r.Arch.WordSize)
	comparedSize := 2 * comparedEntries * word
	if uint64(len(r.auxvNote)) < comparedSize {
		return 0, false
	}
	isAt := func(addr uint64) bool {
		for value := 1; value < 2*comparedEntries; value += 2 {
			if r.stack.Field(addr, value) != r.Arch.Word(r.auxvNote, value) {
				return false
			}
		}
		return true
	}
	for start = anchor&^(word-1) - comparedSize; anchor-start < maxStartupSize; start -= word {
		if _, err := r.stack.At(start, 0); err != nil {
			break
		}
		if isAt(start) {
			return start, true
		}
	}
	return 0, false
}

// argumentPointers returns argv as it stands, or nil.
func (r *reader) argumentPointers(vector uint64) []uint64 {
	word := uint64(r.Arch.WordSize)
	var above []uint64 // the words between argc and the vector, highest first
	for at := vector - word; vector-at < maxStartupSize; at -= word {
		value, err := r.stack.At(at, 0)
		if err != nil {
			return nil
		}
		isCount := value > 0 && value < maxArguments
		if isCount && value < uint64(len(above)) {
			slices.Reverse(above)
			return above[:value]
		}
		// On m68k and Arm, the C library's entry point pops argc and pushes argv in its place.
		if isArgv := value == at+word; isArgv {
			slices.Reverse(above)
			return above[:max(0, slices.Index(above, 0))]
		}
		above = append(above, value)
	}
	return nil
}

// arguments returns the strings of the command line, which lie in top.
func (r *reader) arguments(top memory.Block, pointers []uint64) []memory.Block {
	count := len(pointers)
	pointers = slices.DeleteFunc(pointers, func(pointer uint64) bool { return top.From(pointer) == nil })
	if len(pointers) == 0 {
		return nil
	}
	start, ok := r.startOfArguments(top, pointers)
	if !ok {
		return nil
	}
	// A dynamic linker that was run by name takes itself off the count.
	last := slices.Max(pointers)
	var arguments []memory.Block
	for text := range stringsIn(memory.Block{Start: start, Data: top.From(start)}) {
		if len(arguments) >= count && text.Start > last {
			break
		}
		arguments = append(arguments, text)
	}
	return arguments
}

// startOfArguments finds the text of which the core's note holds the beginning, with spaces for its NULs.
func (r *reader) startOfArguments(top memory.Block, pointers []uint64) (uint64, bool) {
	lowest := slices.Min(pointers)
	noted := []byte(r.Process.Command)
	searched := top.Data[:min(uint64(len(top.Data)), lowest-top.Start+uint64(len(noted)))]
	at := bytes.LastIndex(bytes.ReplaceAll(searched, []byte{0}, []byte{' '}), noted)
	if at >= 0 {
		return top.Start + uint64(at), true
	}
	// gcore makes up a command line of its own.
	return lowest, pointers[0] == lowest
}

// readUpwards returns the memory from start to end, or as much of its beginning as the dump has.
func (r *reader) readUpwards(start, end uint64) memory.Block {
	const pageSize = 4096
	block := memory.Block{Start: start}
	page := make([]byte, pageSize)
	for at := start; at < end; {
		piece := page[:min(pageSize-at%pageSize, end-at)]
		if r.Memory.Read(piece, at) != nil {
			break
		}
		block.Data = append(block.Data, piece...)
		at += uint64(len(piece))
	}
	return block
}

// stringsIn yields the strings between a block's NULs, empty ones too.
func stringsIn(block memory.Block) iter.Seq[memory.Block] {
	return func(yield func(memory.Block) bool) {
		at := block.Start
		for text := range bytes.SplitSeq(block.Data, []byte{0}) {
			if !yield(memory.Block{Start: at, Data: text}) {
				return
			}
			at += uint64(len(text)) + 1
		}
	}
}

// variablesIn returns the strings that have the form NAME=value.
func variablesIn(block memory.Block) (variables []memory.Block) {
	isUnprintable := func(r rune) bool { return !unicode.IsPrint(r) || r == utf8.RuneError }
	for text := range stringsIn(block) {
		name, _, hasValue := bytes.Cut(text.Data, []byte("="))
		// The path that was executed follows the environment.
		isName := len(name) > 0 && !bytes.ContainsRune(name, '/') && !bytes.ContainsFunc(name, isUnprintable)
		if hasValue && isName {
			variables = append(variables, text)
		}
	}
	return variables
}
