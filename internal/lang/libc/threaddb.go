package libc

import (
	"strings"

	"corestack/internal/lang"
	"corestack/internal/module"
)

// threadDB has the layouts that glibc publishes for debuggers. Each field that nptl_db/structs.def lists has a symbol
// _thread_db_NAME, at which three 32-bit numbers give its size in bits, a count and its offset.
type threadDB struct {
	*lang.Process
	// symbols are those of libc, or before glibc 2.34 of libpthread; or of a static program. They are nil if none has the layouts.
	symbols map[string]uint64
}

type dbField struct{ size, offset uint64 }

const dbPrefix = "_thread_db_"

func newThreadDB(process *lang.Process) *threadDB {
	db := &threadDB{Process: process}
	for _, m := range process.Modules.All {
		mayHaveThem := m.IsMain || lang.HasAnyPrefix(m.Name, "libc.so", "libc-", "libpthread")
		if !mayHaveThem || m.IsWanted() {
			continue
		}
		if symbols := symbolsOf(m); symbols[dbPrefix+"pthread_dtvp"] != 0 {
			db.symbols = symbols
		}
	}
	return db
}

// symbolsOf returns the addresses of those that may be wanted.
func symbolsOf(m *module.Module) map[string]uint64 {
	symbols := map[string]uint64{}
	for symbol := range m.DataSymbols {
		name, _, _ := strings.Cut(symbol.Name(), "@")
		if lang.HasAnyPrefix(name, dbPrefix, "__nptl_", "_dl_", "stack_used", "__stack_user") {
			symbols[name] = symbol.Start + m.Bias()
		}
	}
	return symbols
}

// field has no size if it is not published.
func (db *threadDB) field(name string) dbField {
	const bitsAt, offsetAt = 0, 8
	addr, isPublished := db.symbols[dbPrefix+name]
	if !isPublished {
		return dbField{}
	}
	// An offset can be negative: on some CPUs the pointer to the DTV lies outside the descriptor.
	return dbField{size: uint64(db.Int32At(addr+bitsAt)) / 8, offset: uint64(db.Int32At(addr + offsetAt))}
}

// read returns a record's field, or zero if that cannot be read.
func (db *threadDB) read(record uint64, name string) uint64 {
	field := db.field(name)
	var stored [8]byte
	data := stored[:min(field.size, uint64(len(stored)))]
	if record == 0 || db.Words.Read(data, (record+field.offset)&db.CPU.WordMask()) != nil {
		return 0
	}
	return db.CPU.UintAt(data, 0, len(data))
}

// element returns the address of one in an array that a record has.
func (db *threadDB) element(record uint64, name string, index uint64) uint64 {
	field := db.field(name)
	return record + field.offset + index*field.size
}

// linkerState returns the address of _rtld_global, or zero in a static program.
func (db *threadDB) linkerState() uint64 {
	if pointer, isPublished := db.symbols["__nptl_rtld_global"]; isPublished {
		return db.Words.Field(pointer, 0)
	}
	if db.symbols == nil {
		return 0
	}
	for _, m := range db.Modules.All {
		if !lang.HasAnyPrefix(m.Name, "ld-", "ld.so", "ld64.so") {
			continue
		}
		if state, exists := m.Variable("_rtld_global"); exists {
			return state
		}
	}
	return 0
}

// threadLists returns the heads of the lists of descriptors: those on stacks that glibc has made, and those on others.
func (db *threadDB) threadLists() (heads []uint64) {
	if state := db.linkerState(); state != 0 && db.field("rtld_global__dl_stack_used").size != 0 {
		return []uint64{db.element(state, "rtld_global__dl_stack_used", 0), db.element(state, "rtld_global__dl_stack_user", 0)}
	}
	// They are variables of their own in a static program, and before glibc 2.33.
	for _, name := range []string{"_dl_stack_used", "_dl_stack_user", "stack_used", "__stack_user"} {
		if head, exists := db.symbols[name]; exists {
			heads = append(heads, head)
		}
	}
	return heads
}

// slotTable returns the first part of the table of modules that have thread-local variables.
func (db *threadDB) slotTable() uint64 {
	if pointer, isStatic := db.symbols["_dl_tls_dtv_slotinfo_list"]; isStatic {
		return db.Words.Field(pointer, 0)
	}
	return db.read(db.linkerState(), "rtld_global__dl_tls_dtv_slotinfo_list")
}
