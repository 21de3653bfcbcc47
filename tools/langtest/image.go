package langtest

import (
	"debug/elf"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/memory"
	"corestack/tools/fixture"
)

// An image has one page each of headers, code, constants and data.
const (
	pageSize                               = 4096
	codeAt, constantsAt, dataAt, imageSize = 1 * pageSize, 2 * pageSize, 3 * pageSize, 4 * pageSize
	functionSize                           = 16
)

// Image is a program or a library that has symbols, and no debug information.
type Image struct {
	// Name is that of its file.
	Name string

	process *Process
	start   uint64

	functions, variables []string
	constants            []byte
}

// Function returns the address of the function with this symbol, which it adds if need be.
func (m *Image) Function(symbol string) uint64 {
	if !slices.Contains(m.functions, symbol) {
		m.functions = append(m.functions, symbol)
	}
	return m.start + codeAt + functionSize*uint64(slices.Index(m.functions, symbol))
}

// Constant adds read-only bytes, and returns their address.
func (m *Image) Constant(data string) uint64 {
	addr := m.start + constantsAt + uint64(len(m.constants))
	m.constants = append(m.constants, data...)
	m.constants = append(m.constants, make([]byte, 8-len(data)%8)...)
	return addr
}

// Variable adds one of a word. With no name, it gets no symbol.
func (m *Image) Variable(name string, value uint64) {
	m.process.Put(m.variableAt(len(m.variables)), value)
	m.variables = append(m.variables, name)
}

func (m *Image) variableAt(i int) uint64 { return m.start + dataAt + uint64(i*m.process.CPU.WordSize) }

// bytes returns the ELF file.
func (m *Image) bytes() []byte {
	const textSection, dataSection, namesSection = 1, 2, 4
	cpu := m.process.CPU
	e := encoder{Core: &fixture.Core{Order: cpu.Order.Standard(), Word: cpu.WordSize}}
	symbols := e.symbol("", 0, 0, 0, 0)
	for _, name := range m.functions {
		if name != "" {
			symbols = append(symbols, e.symbol(name, m.Function(name), functionSize, elf.STT_FUNC, textSection)...)
		}
	}
	for i, name := range m.variables {
		if name != "" {
			symbols = append(symbols, e.symbol(name, m.variableAt(i), uint64(cpu.WordSize), elf.STT_OBJECT, dataSection)...)
		}
	}
	segments := slices.Concat(e.segment(elf.PF_R|elf.PF_X, 0, m.start, dataAt), e.segment(elf.PF_R|elf.PF_W, dataAt, m.start+dataAt, pageSize))
	namesAt := imageSize + uint64(len(symbols))
	sections := slices.Concat(
		e.section("", elf.SectionHeader{}),
		e.section(".text", elf.SectionHeader{Type: elf.SHT_PROGBITS, Flags: elf.SHF_ALLOC | elf.SHF_EXECINSTR, Addr: m.start + codeAt, Offset: codeAt, Size: pageSize}),
		e.section(".data", elf.SectionHeader{Type: elf.SHT_PROGBITS, Flags: elf.SHF_ALLOC | elf.SHF_WRITE, Addr: m.start + dataAt, Offset: dataAt, Size: pageSize}),
		e.section(".symtab", elf.SectionHeader{Type: elf.SHT_SYMTAB, Offset: imageSize, Size: uint64(len(symbols)), Link: namesSection}),
		e.section(".strtab", elf.SectionHeader{Type: elf.SHT_STRTAB, Offset: namesAt, Size: pageSize}))
	const segmentsAt, sectionsAt = 64, 256
	header := e.header(cpu, m.start+codeAt, segmentsAt, sectionsAt, namesSection)
	return fixture.Fields{
		0: header, segmentsAt: segments, sectionsAt: sections, constantsAt: m.constants, imageSize: symbols, int(namesAt): e.names,
	}.Struct(int(namesAt) + pageSize)
}

// encoder writes the records of an ELF file, and collects their names.
type encoder struct {
	*fixture.Core
	names []byte
}

func (e *encoder) name(text string) []byte {
	offset := len(e.names)
	e.names = append(append(e.names, text...), 0)
	return e.Ints(4, uint64(offset))
}

func (e *encoder) symbol(name string, addr, size uint64, kind elf.SymType, section uint64) []byte {
	place := e.Ints(e.Word, addr, size)
	attributes := append([]byte{elf.ST_INFO(elf.STB_GLOBAL, kind), 0}, e.Ints(2, section)...)
	if e.Word == 8 {
		return slices.Concat(e.name(name), attributes, place)
	}
	return slices.Concat(e.name(name), place, attributes)
}

func (e *encoder) segment(flags elf.ProgFlag, offset, addr, size uint64) []byte {
	kind, permissions := e.Ints(4, uint64(elf.PT_LOAD)), e.Ints(4, uint64(flags))
	place, align := e.Ints(e.Word, offset, addr, addr, size, size), e.Ints(e.Word, pageSize)
	if e.Word == 8 {
		return slices.Concat(kind, permissions, place, align)
	}
	return slices.Concat(kind, place, permissions, align)
}

func (e *encoder) section(name string, s elf.SectionHeader) []byte {
	return slices.Concat(e.name(name), e.Ints(4, uint64(s.Type)), e.Ints(e.Word, uint64(s.Flags), s.Addr, s.Offset, s.Size),
		e.Ints(4, uint64(s.Link), 0), e.Ints(e.Word, 0, 0))
}

// header is for a file of two segments, whose last section has the names.
func (e *encoder) header(cpu *arch.Arch, entry, segmentsAt, sectionsAt, namesSection uint64) []byte {
	order := elf.ELFDATA2LSB
	if cpu.Order == memory.BigEndian {
		order = elf.ELFDATA2MSB
	}
	word := uint64(e.Word)
	headerSize, segmentSize, sectionSize := 40+3*word, 8+6*word, 16+6*word
	identity := fixture.Fields{0: []byte(elf.ELFMAG), elf.EI_CLASS: {byte(word / 4), byte(order), 1}}.Struct(elf.EI_NIDENT)
	return slices.Concat(identity, e.Ints(2, uint64(elf.ET_EXEC), uint64(cpu.Machines[0])), e.Ints(4, 1), e.Ints(e.Word, entry, segmentsAt, sectionsAt),
		e.Ints(4, 0), e.Ints(2, headerSize, segmentSize, 2, sectionSize, namesSection+1, namesSection))
}
