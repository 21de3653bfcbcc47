package m68k

import "corestack/internal/arch"

// integerSyntax follows the M68000 Programmer's Reference Manual, section 8. The first row
// whose bits, size and modes fit is taken. In a pattern, e is an effective address, r a register,
// s a size or a sign, c a condition, n a number, d a displacement or a direction, and l a list.
var integerSyntax = []syntax{
	// Moves.
	{opcode: "0001 rrrm mmee eeee", name: "move", size: byteSize, operands: []field{effective, destination}, modes: allModes, access: arch.Read},
	{opcode: "0011 rrrm mmee eeee", name: "move", size: wordSize, operands: []field{effective, destination}, modes: allModes, access: arch.Read},
	{opcode: "0010 rrrm mmee eeee", name: "move", size: longSize, operands: []field{effective, destination}, modes: allModes, access: arch.Read},
	{opcode: "0011 rrr0 01ee eeee", name: "movea", size: wordSize, operands: []field{effective, highAddress}, modes: allModes, access: arch.Read},
	{opcode: "0010 rrr0 01ee eeee", name: "movea", size: longSize, operands: []field{effective, highAddress}, modes: allModes, access: arch.Read},
	{opcode: "0111 rrr0 nnnn nnnn", name: "moveq", operands: []field{lowByte, highData}},
	{opcode: "0100 rrr1 11ee eeee", name: "lea", operands: []field{effective, highAddress}, modes: control},
	{opcode: "0100 1000 01ee eeee", name: "pea", operands: []field{effective}, modes: control, stack: arch.Write},
	{
		opcode: "0100 1000 10ee eeee", extension: "llll llll llll llll", name: "movem", size: wordSize,
		operands: []field{registerList, registerBlock}, modes: controlAlterable | predecrement, access: arch.Write,
	},
	{
		opcode: "0100 1000 11ee eeee", extension: "llll llll llll llll", name: "movem", size: longSize,
		operands: []field{registerList, registerBlock}, modes: controlAlterable | predecrement, access: arch.Write,
	},
	{
		opcode: "0100 1100 10ee eeee", extension: "llll llll llll llll", name: "movem", size: wordSize,
		operands: []field{registerBlock, registerList}, modes: control | postincrement, access: arch.Read,
	},
	{
		opcode: "0100 1100 11ee eeee", extension: "llll llll llll llll", name: "movem", size: longSize,
		operands: []field{registerBlock, registerList}, modes: control | postincrement, access: arch.Read,
	},
	{opcode: "0000 rrr1 0000 1rrr", name: "movep", size: wordSize, operands: []field{lowDisplaced, highData}, access: arch.Read},
	{opcode: "0000 rrr1 0100 1rrr", name: "movep", size: longSize, operands: []field{lowDisplaced, highData}, access: arch.Read},
	{opcode: "0000 rrr1 1000 1rrr", name: "movep", size: wordSize, operands: []field{highData, lowDisplaced}, access: arch.Write},
	{opcode: "0000 rrr1 1100 1rrr", name: "movep", size: longSize, operands: []field{highData, lowDisplaced}, access: arch.Write},
	{opcode: "1100 rrr1 0100 0rrr", name: "exg", operands: []field{highData, lowData}},
	{opcode: "1100 rrr1 0100 1rrr", name: "exg", operands: []field{highAddress, lowAddress}},
	{opcode: "1100 rrr1 1000 1rrr", name: "exg", operands: []field{highData, lowAddress}},

	// Branches. A displacement of 0 or -1 in the opcode says that a longer one follows.
	{opcode: "0110 0000 0000 0000", name: "bra", size: wordSize, operands: []field{target}},
	{opcode: "0110 0000 1111 1111", name: "bra", size: longSize, operands: []field{target}},
	{opcode: "0110 0000 dddd dddd", name: "bras", operands: []field{shortTarget}},
	{opcode: "0110 0001 0000 0000", name: "bsr", size: wordSize, operands: []field{target}, stack: arch.Write},
	{opcode: "0110 0001 1111 1111", name: "bsr", size: longSize, operands: []field{target}, stack: arch.Write},
	{opcode: "0110 0001 dddd dddd", name: "bsrs", operands: []field{shortTarget}, stack: arch.Write},
	{opcode: "0110 cccc 0000 0000", name: "b", suffix: condition, size: wordSize, operands: []field{target}},
	{opcode: "0110 cccc 1111 1111", name: "b", suffix: condition, size: longSize, operands: []field{target}},
	{opcode: "0110 cccc dddd dddd", name: "b", suffix: shortCondition, operands: []field{shortTarget}},
	{opcode: "0101 cccc 1100 1rrr", name: "db", suffix: condition, size: wordSize, isUnsized: true, operands: []field{lowData, target}},
	{
		opcode: "0101 cccc 11ee eeee", name: "s", suffix: condition, size: byteSize, isUnsized: true,
		operands: []field{effective}, modes: dataAlterable, access: arch.Write,
	},
	{opcode: "0100 1110 11ee eeee", name: "jmp", operands: []field{effective}, modes: control},

	// Calls and frames.
	{opcode: "0100 1110 10ee eeee", name: "jsr", operands: []field{effective}, modes: control, stack: arch.Write},
	{opcode: "0100 1110 0111 0101", name: "rts", stack: arch.Read},
	{opcode: "0100 1110 0111 0100", name: "rtd", operands: []field{adjustment}, stack: arch.Read},
	{opcode: "0100 1110 0111 0111", name: "rtr", stack: arch.Read},
	{opcode: "0100 1110 0101 0rrr", name: "link", size: wordSize, operands: []field{lowAddress, constant}, stack: arch.Write},
	{opcode: "0100 1000 0000 1rrr", name: "link", size: longSize, operands: []field{lowAddress, constant}, stack: arch.Write},
	{opcode: "0100 1110 0101 1rrr", name: "unlk", operands: []field{framePointer}},

	// Sums and differences.
	{opcode: "1101 rrr0 ssee eeee", name: "add", size: sizeInOpcode, operands: []field{effective, highData}, modes: allModes, access: arch.Read},
	{opcode: "1101 rrr1 ssee eeee", name: "add", size: sizeInOpcode, operands: []field{highData, effective}, modes: memoryAlterable, access: arch.Write},
	{opcode: "1101 rrr0 11ee eeee", name: "adda", size: wordSize, operands: []field{effective, highAddress}, modes: allModes, access: arch.Read},
	{opcode: "1101 rrr1 11ee eeee", name: "adda", size: longSize, operands: []field{effective, highAddress}, modes: allModes, access: arch.Read},
	{opcode: "0000 0110 ssee eeee", name: "addi", size: sizeInOpcode, operands: []field{constant, effective}, modes: dataAlterable, access: arch.Write},
	{opcode: "0101 nnn0 ssee eeee", name: "addq", size: sizeInOpcode, operands: []field{quick, effective}, modes: alterable, access: arch.Write},
	{opcode: "1101 rrr1 ss00 0rrr", name: "addx", size: sizeInOpcode, operands: []field{lowData, highData}},
	{opcode: "1101 rrr1 ss00 1rrr", name: "addx", size: sizeInOpcode, operands: []field{lowPredecrement, highPredecrement}, access: arch.Write},
	{opcode: "1001 rrr0 ssee eeee", name: "sub", size: sizeInOpcode, operands: []field{effective, highData}, modes: allModes, access: arch.Read},
	{opcode: "1001 rrr1 ssee eeee", name: "sub", size: sizeInOpcode, operands: []field{highData, effective}, modes: memoryAlterable, access: arch.Write},
	{opcode: "1001 rrr0 11ee eeee", name: "suba", size: wordSize, operands: []field{effective, highAddress}, modes: allModes, access: arch.Read},
	{opcode: "1001 rrr1 11ee eeee", name: "suba", size: longSize, operands: []field{effective, highAddress}, modes: allModes, access: arch.Read},
	{opcode: "0000 0100 ssee eeee", name: "subi", size: sizeInOpcode, operands: []field{constant, effective}, modes: dataAlterable, access: arch.Write},
	{opcode: "0101 nnn1 ssee eeee", name: "subq", size: sizeInOpcode, operands: []field{quick, effective}, modes: alterable, access: arch.Write},
	{opcode: "1001 rrr1 ss00 0rrr", name: "subx", size: sizeInOpcode, operands: []field{lowData, highData}},
	{opcode: "1001 rrr1 ss00 1rrr", name: "subx", size: sizeInOpcode, operands: []field{lowPredecrement, highPredecrement}, access: arch.Write},

	// Comparisons.
	{opcode: "1011 rrr0 ssee eeee", name: "cmp", size: sizeInOpcode, operands: []field{effective, highData}, modes: allModes, access: arch.Read},
	{opcode: "1011 rrr0 11ee eeee", name: "cmpa", size: wordSize, operands: []field{effective, highAddress}, modes: allModes, access: arch.Read},
	{opcode: "1011 rrr1 11ee eeee", name: "cmpa", size: longSize, operands: []field{effective, highAddress}, modes: allModes, access: arch.Read},
	{opcode: "0000 1100 ssee eeee", name: "cmpi", size: sizeInOpcode, operands: []field{constant, effective}, modes: dataAlterable | pcRelative, access: arch.Read},
	{opcode: "1011 rrr1 ss00 1rrr", name: "cmpm", size: sizeInOpcode, operands: []field{lowPostincrement, highPostincrement}, access: arch.Read},
	{opcode: "0100 1010 ssee eeee", name: "tst", size: sizeInOpcode, operands: []field{effective}, modes: allModes, access: arch.Read},

	// Logic.
	{opcode: "1100 rrr0 ssee eeee", name: "and", size: sizeInOpcode, operands: []field{effective, highData}, modes: dataModes, access: arch.Read},
	{opcode: "1100 rrr1 ssee eeee", name: "and", size: sizeInOpcode, operands: []field{highData, effective}, modes: memoryAlterable, access: arch.Write},
	{opcode: "0000 0010 ssee eeee", name: "andi", size: sizeInOpcode, operands: []field{constant, effective}, modes: dataAlterable, access: arch.Write},
	{opcode: "1000 rrr0 ssee eeee", name: "or", size: sizeInOpcode, operands: []field{effective, highData}, modes: dataModes, access: arch.Read},
	{opcode: "1000 rrr1 ssee eeee", name: "or", size: sizeInOpcode, operands: []field{highData, effective}, modes: memoryAlterable, access: arch.Write},
	{opcode: "0000 0000 ssee eeee", name: "ori", size: sizeInOpcode, operands: []field{constant, effective}, modes: dataAlterable, access: arch.Write},
	{opcode: "1011 rrr1 ssee eeee", name: "eor", size: sizeInOpcode, operands: []field{highData, effective}, modes: dataAlterable, access: arch.Write},
	{opcode: "0000 1010 ssee eeee", name: "eori", size: sizeInOpcode, operands: []field{constant, effective}, modes: dataAlterable, access: arch.Write},

	// One operand.
	{opcode: "0100 0000 ssee eeee", name: "negx", size: sizeInOpcode, operands: []field{effective}, modes: dataAlterable, access: arch.Write},
	{opcode: "0100 0010 ssee eeee", name: "clr", size: sizeInOpcode, operands: []field{effective}, modes: dataAlterable, access: arch.Write},
	{opcode: "0100 0100 ssee eeee", name: "neg", size: sizeInOpcode, operands: []field{effective}, modes: dataAlterable, access: arch.Write},
	{opcode: "0100 0110 ssee eeee", name: "not", size: sizeInOpcode, operands: []field{effective}, modes: dataAlterable, access: arch.Write},
	{opcode: "0100 1000 0100 0rrr", name: "swap", operands: []field{lowData}},
	{opcode: "0100 1000 1000 0rrr", name: "ext", size: wordSize, operands: []field{lowData}},
	{opcode: "0100 1000 1100 0rrr", name: "ext", size: longSize, operands: []field{lowData}},
	{opcode: "0100 1001 1100 0rrr", name: "extb", size: longSize, operands: []field{lowData}},

	// Products and quotients.
	{opcode: "1100 rrr0 11ee eeee", name: "mulu", size: wordSize, operands: []field{effective, highData}, modes: dataModes, access: arch.Read},
	{opcode: "1100 rrr1 11ee eeee", name: "muls", size: wordSize, operands: []field{effective, highData}, modes: dataModes, access: arch.Read},
	{opcode: "1000 rrr0 11ee eeee", name: "divu", size: wordSize, operands: []field{effective, highData}, modes: dataModes, access: arch.Read},
	{opcode: "1000 rrr1 11ee eeee", name: "divs", size: wordSize, operands: []field{effective, highData}, modes: dataModes, access: arch.Read},
	{
		opcode: "0100 1100 00ee eeee", extension: "0rrr s000 0000 0rrr", name: "mul", suffix: signedness, size: longSize,
		operands: []field{effective, extensionHigh}, modes: dataModes, access: arch.Read,
	},
	{
		opcode: "0100 1100 00ee eeee", extension: "0rrr s100 0000 0rrr", name: "mul", suffix: signedness, size: longSize,
		operands: []field{effective, extensionLow, extensionHigh}, modes: dataModes, access: arch.Read,
	},
	{
		opcode: "0100 1100 01ee eeee", extension: "0rrr s000 0000 0rrr", name: "div", suffix: shortSignedness, size: longSize,
		operands: []field{effective, extensionLow, extensionHigh}, modes: dataModes, access: arch.Read,
	},
	{
		opcode: "0100 1100 01ee eeee", extension: "0rrr s100 0000 0rrr", name: "div", suffix: signedness, size: longSize,
		operands: []field{effective, extensionLow, extensionHigh}, modes: dataModes, access: arch.Read,
	},

	// Shifts and rotations.
	{opcode: "1110 nnnd ss0k krrr", suffix: registerShift, size: sizeInOpcode, operands: []field{quick, lowData}},
	{opcode: "1110 rrrd ss1k krrr", suffix: registerShift, size: sizeInOpcode, operands: []field{highData, lowData}},
	{opcode: "1110 0kkd 11ee eeee", suffix: memoryShift, size: wordSize, operands: []field{effective}, modes: memoryAlterable, access: arch.Write},

	// Single bits.
	{opcode: "0000 rrr1 00ee eeee", name: "btst", size: byteSize, isUnsized: true, operands: []field{highData, effective}, modes: dataModes, access: arch.Read},
	{opcode: "0000 rrr1 01ee eeee", name: "bchg", size: byteSize, isUnsized: true, operands: []field{highData, effective}, modes: dataAlterable, access: arch.Write},
	{opcode: "0000 rrr1 10ee eeee", name: "bclr", size: byteSize, isUnsized: true, operands: []field{highData, effective}, modes: dataAlterable, access: arch.Write},
	{opcode: "0000 rrr1 11ee eeee", name: "bset", size: byteSize, isUnsized: true, operands: []field{highData, effective}, modes: dataAlterable, access: arch.Write},
	{
		opcode: "0000 1000 00ee eeee", name: "btst", size: byteSize, isUnsized: true,
		operands: []field{constant, effective}, modes: dataAlterable | pcRelative, access: arch.Read,
	},
	{opcode: "0000 1000 01ee eeee", name: "bchg", size: byteSize, isUnsized: true, operands: []field{constant, effective}, modes: dataAlterable, access: arch.Write},
	{opcode: "0000 1000 10ee eeee", name: "bclr", size: byteSize, isUnsized: true, operands: []field{constant, effective}, modes: dataAlterable, access: arch.Write},
	{opcode: "0000 1000 11ee eeee", name: "bset", size: byteSize, isUnsized: true, operands: []field{constant, effective}, modes: dataAlterable, access: arch.Write},

	// Bit fields.
	{opcode: "1110 1000 11ee eeee", extension: "0000 oooo ooww wwww", name: "bftst", operands: []field{bitField}, modes: control | dataDirect, access: arch.Read},
	{
		opcode: "1110 1001 11ee eeee", extension: "0rrr oooo ooww wwww", name: "bfextu",
		operands: []field{bitField, extensionHigh}, modes: control | dataDirect, access: arch.Read,
	},
	{
		opcode: "1110 1011 11ee eeee", extension: "0rrr oooo ooww wwww", name: "bfexts",
		operands: []field{bitField, extensionHigh}, modes: control | dataDirect, access: arch.Read,
	},
	{
		opcode: "1110 1101 11ee eeee", extension: "0rrr oooo ooww wwww", name: "bfffo",
		operands: []field{bitField, extensionHigh}, modes: control | dataDirect, access: arch.Read,
	},
	{
		opcode: "1110 1010 11ee eeee", extension: "0000 oooo ooww wwww", name: "bfchg",
		operands: []field{bitField}, modes: controlAlterable | dataDirect, access: arch.Write,
	},
	{
		opcode: "1110 1100 11ee eeee", extension: "0000 oooo ooww wwww", name: "bfclr",
		operands: []field{bitField}, modes: controlAlterable | dataDirect, access: arch.Write,
	},
	{
		opcode: "1110 1110 11ee eeee", extension: "0000 oooo ooww wwww", name: "bfset",
		operands: []field{bitField}, modes: controlAlterable | dataDirect, access: arch.Write,
	},
	{
		opcode: "1110 1111 11ee eeee", extension: "0rrr oooo ooww wwww", name: "bfins",
		operands: []field{extensionHigh, bitField}, modes: controlAlterable | dataDirect, access: arch.Write,
	},

	// Atomic updates.
	{opcode: "0100 1010 11ee eeee", name: "tas", size: byteSize, isUnsized: true, operands: []field{effective}, modes: dataAlterable, access: arch.Write},
	{
		opcode: "0000 1010 11ee eeee", extension: "0000 000u uu00 0ccc", name: "cas", size: byteSize,
		operands: []field{extensionLow, extensionMiddle, effective}, modes: memoryAlterable, access: arch.Write,
	},
	{
		opcode: "0000 1100 11ee eeee", extension: "0000 000u uu00 0ccc", name: "cas", size: wordSize,
		operands: []field{extensionLow, extensionMiddle, effective}, modes: memoryAlterable, access: arch.Write,
	},
	{
		opcode: "0000 1110 11ee eeee", extension: "0000 000u uu00 0ccc", name: "cas", size: longSize,
		operands: []field{extensionLow, extensionMiddle, effective}, modes: memoryAlterable, access: arch.Write,
	},
	{opcode: "0000 1100 1111 1100", extension: "rrrr 000u uu00 0ccc", name: "cas2", size: wordSize, operands: []field{swappedPair}},
	{opcode: "0000 1110 1111 1100", extension: "rrrr 000u uu00 0ccc", name: "cas2", size: longSize, operands: []field{swappedPair}},

	// Decimal digits.
	{opcode: "1100 rrr1 0000 0rrr", name: "abcd", operands: []field{lowData, highData}},
	{opcode: "1100 rrr1 0000 1rrr", name: "abcd", size: byteSize, isUnsized: true, operands: []field{lowPredecrement, highPredecrement}, access: arch.Write},
	{opcode: "1000 rrr1 0000 0rrr", name: "sbcd", operands: []field{lowData, highData}},
	{opcode: "1000 rrr1 0000 1rrr", name: "sbcd", size: byteSize, isUnsized: true, operands: []field{lowPredecrement, highPredecrement}, access: arch.Write},
	{opcode: "0100 1000 00ee eeee", name: "nbcd", size: byteSize, isUnsized: true, operands: []field{effective}, modes: dataAlterable, access: arch.Write},
	{opcode: "1000 rrr1 0100 0rrr", name: "pack", operands: []field{lowData, highData, adjustment}},
	{
		opcode: "1000 rrr1 0100 1rrr", name: "pack", size: byteSize, isUnsized: true,
		operands: []field{lowPredecrement, highPredecrement, adjustment}, access: arch.Write,
	},
	{opcode: "1000 rrr1 1000 0rrr", name: "unpk", operands: []field{lowData, highData, adjustment}},
	{
		opcode: "1000 rrr1 1000 1rrr", name: "unpk", size: byteSize, isUnsized: true,
		operands: []field{lowPredecrement, highPredecrement, adjustment}, access: arch.Write,
	},

	// Traps and checks of bounds.
	{opcode: "0100 1110 0111 0001", name: "nop"},
	{opcode: "0100 1010 1111 1100", name: "illegal"},
	{opcode: "0100 1000 0100 1nnn", name: "bkpt", operands: []field{breakpoint}},
	{opcode: "0100 1110 0100 nnnn", name: "trap", operands: []field{trapNumber}},
	{opcode: "0100 1110 0111 0110", name: "trapv"},
	{opcode: "0101 cccc 1111 1010", name: "trap", suffix: condition, size: wordSize, operands: []field{constant}},
	{opcode: "0101 cccc 1111 1011", name: "trap", suffix: condition, size: longSize, operands: []field{constant}},
	{opcode: "0101 cccc 1111 1100", name: "trap", suffix: condition},
	{opcode: "0100 rrr1 10ee eeee", name: "chk", size: wordSize, operands: []field{effective, highData}, modes: dataModes, access: arch.Read},
	{opcode: "0100 rrr1 00ee eeee", name: "chk", size: longSize, operands: []field{effective, highData}, modes: dataModes, access: arch.Read},
	{
		opcode: "0000 0000 11ee eeee", extension: "rrrr 0000 0000 0000", name: "cmp2", size: byteSize,
		operands: []field{effective, extensionHigh}, modes: control, access: arch.Read,
	},
	{
		opcode: "0000 0010 11ee eeee", extension: "rrrr 0000 0000 0000", name: "cmp2", size: wordSize,
		operands: []field{effective, extensionHigh}, modes: control, access: arch.Read,
	},
	{
		opcode: "0000 0100 11ee eeee", extension: "rrrr 0000 0000 0000", name: "cmp2", size: longSize,
		operands: []field{effective, extensionHigh}, modes: control, access: arch.Read,
	},
	{
		opcode: "0000 0000 11ee eeee", extension: "rrrr 1000 0000 0000", name: "chk2", size: byteSize,
		operands: []field{effective, extensionHigh}, modes: control, access: arch.Read,
	},
	{
		opcode: "0000 0010 11ee eeee", extension: "rrrr 1000 0000 0000", name: "chk2", size: wordSize,
		operands: []field{effective, extensionHigh}, modes: control, access: arch.Read,
	},
	{
		opcode: "0000 0100 11ee eeee", extension: "rrrr 1000 0000 0000", name: "chk2", size: longSize,
		operands: []field{effective, extensionHigh}, modes: control, access: arch.Read,
	},

	// The condition codes.
	{opcode: "0100 0010 11ee eeee", name: "move", size: wordSize, operands: []field{conditionCodes, effective}, modes: dataAlterable, access: arch.Write},
	{opcode: "0100 0100 11ee eeee", name: "move", size: wordSize, operands: []field{effective, conditionCodes}, modes: dataModes, access: arch.Read},
	{opcode: "0000 0000 0011 1100", name: "ori", size: byteSize, operands: []field{constant, conditionCodes}},
	{opcode: "0000 0010 0011 1100", name: "andi", size: byteSize, operands: []field{constant, conditionCodes}},
	{opcode: "0000 1010 0011 1100", name: "eori", size: byteSize, operands: []field{constant, conditionCodes}},

	// Privileged instructions, which give a program SIGILL.
	{opcode: "0100 0000 11ee eeee", name: "move", size: wordSize, operands: []field{statusRegister, effective}, modes: dataAlterable, access: arch.Write},
	{opcode: "0100 0110 11ee eeee", name: "move", size: wordSize, operands: []field{effective, statusRegister}, modes: dataModes, access: arch.Read},
	{opcode: "0000 0000 0111 1100", name: "ori", size: wordSize, operands: []field{constant, statusRegister}},
	{opcode: "0000 0010 0111 1100", name: "andi", size: wordSize, operands: []field{constant, statusRegister}},
	{opcode: "0000 1010 0111 1100", name: "eori", size: wordSize, operands: []field{constant, statusRegister}},
	{opcode: "0100 1110 0110 0rrr", name: "move", size: longSize, operands: []field{lowAddress, userStack}},
	{opcode: "0100 1110 0110 1rrr", name: "move", size: longSize, operands: []field{userStack, lowAddress}},
	{
		opcode: "0000 1110 ssee eeee", extension: "rrrr 0000 0000 0000", name: "moves", size: sizeInOpcode,
		operands: []field{effective, extensionHigh}, modes: memoryAlterable, access: arch.Read,
	},
	{
		opcode: "0000 1110 ssee eeee", extension: "rrrr 1000 0000 0000", name: "moves", size: sizeInOpcode,
		operands: []field{extensionHigh, effective}, modes: memoryAlterable, access: arch.Write,
	},
	{opcode: "0100 1110 0111 0000", name: "reset"},
	{opcode: "0100 1110 0111 0010", name: "stop", operands: []field{adjustment}},
	{opcode: "0100 1110 0111 0011", name: "rte"},
}
