package cda

import "corestack/internal/memory"

// debug/dwarf cannot read these line programs: they add their files with an opcode of IBM's, and it gives no row's file by number.

// MaxRows bounds those of one table.
const MaxRows = 4 << 20

var layout = memory.Layout{Order: memory.BigEndian, WordSize: 8}

// The opcodes that move a row, as in DWARF 3. The others are skipped.
const (
	opExtended       = 0
	opCopy           = 1
	opAdvancePC      = 2
	opAdvanceLine    = 3
	opSetFile        = 4
	opConstAddPC     = 8
	opFixedAdvancePC = 9

	extendedEndSequence = 1
	extendedSetAddress  = 2
	extendedAddFile     = 222 // IBM's
)

type row struct {
	address uint64
	file    uint32
	line    int32
}

type lineTable struct {
	// rows are in the order of their addresses. The last only ends the one before it.
	rows []row
	// files has the offset of each one's entry in .debug_srcfiles.
	files []uint64
}

// lineMachine runs a line program.
type lineMachine struct {
	lineTable
	current row
	isOver  bool

	instructionSize, lineRange, opcodeBase uint64
	lineBase                               int64
	// operandCounts has the number of operands of each standard opcode, from 1 on.
	operandCounts []byte
}

// runLineProgram returns the rows of the unit's one sequence. If that is damaged, there are none.
func runLineProgram(section []byte) *lineTable {
	m := lineMachine{current: row{file: 1, line: 1}}
	c := layout.Cursor(section)
	if !m.readHeader(&c) {
		return &lineTable{}
	}
	for !m.isOver {
		m.step(&c)
		count := len(m.rows)
		goesBack := count > 1 && m.rows[count-1].address < m.rows[count-2].address
		if c.Err() != nil || goesBack || count > MaxRows {
			return &lineTable{}
		}
	}
	return &m.lineTable
}

// readHeader leaves the cursor at the first opcode.
func (m *lineMachine) readHeader(c *memory.Cursor) bool {
	_, offsetSize := c.InitialLength()
	version := c.Uint(2)
	headerLength := c.Uint(offsetSize)
	start := c.Pos() + headerLength
	m.instructionSize = c.Uint(1)
	if version == 4 {
		c.Skip(1) // the most operations to an instruction
	}
	c.Skip(1) // whether a row is a statement by default; the others count too
	m.lineBase = c.Int(1)
	m.lineRange = c.Uint(1)
	m.opcodeBase = c.Uint(1)
	m.operandCounts = c.Bytes(m.opcodeBase - 1)
	c.Seek(start)
	return c.Err() == nil && version >= 2 && version <= 4 && m.lineRange != 0
}

func (m *lineMachine) step(c *memory.Cursor) {
	const lastOpcode = 255
	opcode := c.Uint(1)
	if opcode >= m.opcodeBase {
		m.advance((opcode - m.opcodeBase) / m.lineRange)
		m.current.line += int32(m.lineBase + int64((opcode-m.opcodeBase)%m.lineRange))
		m.rows = append(m.rows, m.current)
		return
	}
	switch opcode {
	case opExtended:
		m.stepExtended(layout.Cursor(c.Bytes(c.ULEB())))
	case opCopy:
		m.rows = append(m.rows, m.current)
	case opAdvancePC:
		m.advance(c.ULEB())
	case opAdvanceLine:
		m.current.line += int32(c.SLEB())
	case opSetFile:
		m.current.file = uint32(c.ULEB())
	case opConstAddPC:
		m.advance((lastOpcode - m.opcodeBase) / m.lineRange)
	case opFixedAdvancePC:
		m.current.address += c.Uint(2)
	default:
		for range m.operandCounts[opcode-1] {
			c.ULEB()
		}
	}
}

func (m *lineMachine) advance(instructions uint64) {
	m.current.address += instructions * m.instructionSize
}

func (m *lineMachine) stepExtended(c memory.Cursor) {
	switch c.Byte() {
	case extendedEndSequence:
		m.rows = append(m.rows, m.current)
		m.isOver = true
	case extendedSetAddress:
		m.current.address = c.Address()
	case extendedAddFile:
		m.files = append(m.files, c.Uint(4))
	}
}
