package gotable

import "debug/elf"

// Words of the runtime's moduledata, in runtime/symtab.go.
const (
	tableWord = 0
	namesWord = 1
	minPCWord = 20
	textWord  = 22
	// Each of these two is followed by its end.
	dataWord = 26
	bssWord  = 28
	// The word that points at go:func.* moves with the release. It is the 38th in Go 1.18, and the 43rd in 1.27.
	firstFuncDataWord = 36
	moduleDataWords   = 56
)

// moduleData returns the first words of that record, which start with pointers to the table at addr and to its names; or nil.
func (t *Table) moduleData(addr uint64) []uint64 {
	file := t.file
	stored := make([]byte, file.WordSize)
	file.PutWord(stored, addr)
	for _, load := range file.Loads {
		if load.Flags&elf.PF_W == 0 {
			continue
		}
		for at := range occurrences(file, load, stored) {
			if record := t.wordsAt(at); record[namesWord] == addr+t.namesAt {
				return record
			}
		}
	}
	for at, value := range file.Pointers {
		if value != addr {
			continue
		}
		record := t.relocatedWordsAt(at)
		if record[tableWord] == addr && record[namesWord] == addr+t.namesAt {
			return record
		}
		break
	}
	return nil
}

func (t *Table) wordsAt(addr uint64) []uint64 {
	words := make([]uint64, moduleDataWords)
	c := t.file.Cursor(t.file.BytesAt(addr))
	for i := range words {
		words[i] = c.Address()
	}
	return words
}

func (t *Table) relocatedWordsAt(addr uint64) []uint64 {
	words := t.wordsAt(addr)
	for at, value := range t.file.Pointers {
		if i := (at - addr) / uint64(t.file.WordSize); i < moduleDataWords {
			words[i] = value
		}
	}
	return words
}

// findText takes the start of the code from moduledata, if the address of the first function bears it out.
func (t *Table) findText(record []uint64) bool {
	if record == nil {
		return false
	}
	t.text = record[textWord]
	return t.start(0) == record[minPCWord]
}

// findFuncData takes the word of moduledata by which the inlined calls of many functions make sense.
func (t *Table) findFuncData(record []uint64) bool {
	const sampleSize = 32
	var sample []Func
	for i := 0; i < t.count && len(sample) < sampleSize; i++ {
		if f := t.function(i); f.hasInlinedCalls() {
			sample = append(sample, f)
		}
	}
	// Built with -gcflags=all=-l, a program has none.
	if len(sample) == 0 {
		return true
	}
	for _, candidate := range record[firstFuncDataWord:] {
		t.funcData = candidate
		if t.explains(sample) {
			return true
		}
	}
	t.funcData = 0
	return false
}

func (t *Table) explains(functions []Func) bool {
	// Zeros read as calls of the first name.
	isAllZeros := true
	for _, f := range functions {
		_, callAt, ok := f.inlinedCall(0)
		if !ok {
			return false
		}
		isAllZeros = isAllZeros && callAt == f.Start
	}
	return !isAllZeros
}
