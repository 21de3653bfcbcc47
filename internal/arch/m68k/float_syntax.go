package m68k

import "corestack/internal/arch"

// coprocessorSyntax is for the opcodes that start with four ones. In a pattern, f is a format and o an operation.
var coprocessorSyntax = []syntax{
	// Arithmetic, from a floating-point register or from an effective address.
	{
		opcode: "1111 0010 0000 0000", extension: "000r rrrr rooo oooo", name: "f", suffix: floatOperation, size: extendedSize,
		operands: []field{floatSource, floatResult},
	},
	{
		opcode: "1111 0010 00ee eeee", extension: "010f ffrr rooo oooo", name: "f", suffix: floatOperation, size: sizeOfFloat,
		operands: []field{effective, floatResult}, modes: dataModes, access: arch.Read,
	},
	{opcode: "1111 0010 0000 0000", extension: "000r rrrr r011 1010", name: "ftst", size: extendedSize, operands: []field{floatSource}},
	{
		opcode: "1111 0010 00ee eeee", extension: "010f ffrr r011 1010", name: "ftst", size: sizeOfFloat,
		operands: []field{effective}, modes: dataModes, access: arch.Read,
	},
	{opcode: "1111 0010 0000 0000", extension: "000r rrrr r011 0rrr", name: "fsincos", size: extendedSize, operands: []field{floatSource, floatCosine, floatResult}},
	{
		opcode: "1111 0010 00ee eeee", extension: "010f ffrr r011 0rrr", name: "fsincos", size: sizeOfFloat,
		operands: []field{effective, floatCosine, floatResult}, modes: dataModes, access: arch.Read,
	},
	{opcode: "1111 0010 0000 0000", extension: "0101 11rr rnnn nnnn", name: "fmovecr", size: extendedSize, operands: []field{romOffset, floatResult}},

	// Stores.
	{
		opcode: "1111 0010 00ee eeee", extension: "0110 11rr rkkk kkkk", name: "fmove", size: packedSize,
		operands: []field{floatResult, withDigits}, modes: memoryAlterable, access: arch.Write,
	},
	{
		opcode: "1111 0010 00ee eeee", extension: "0111 11rr rrrr 0000", name: "fmove", size: packedSize,
		operands: []field{floatResult, effective, dynamicRegister}, modes: memoryAlterable, access: arch.Write,
	},
	{
		opcode: "1111 0010 00ee eeee", extension: "011f ffrr r000 0000", name: "fmove", size: sizeOfFloat,
		operands: []field{floatResult, effective}, modes: dataAlterable, access: arch.Write,
	},

	// Moves of control registers, and of several registers.
	{
		opcode: "1111 0010 00ee eeee", extension: "100l ll00 0000 0000", name: "fmove", suffix: controlPlural, size: longSize,
		operands: []field{controlBlock, controlList}, modes: allModes, access: arch.Read,
	},
	{
		opcode: "1111 0010 00ee eeee", extension: "101l ll00 0000 0000", name: "fmove", suffix: controlPlural, size: longSize,
		operands: []field{controlList, controlBlock}, modes: alterable, access: arch.Write,
	},
	{
		opcode: "1111 0010 00ee eeee", extension: "1101 0000 llll llll", name: "fmovem", size: extendedSize,
		operands: []field{floatBlock, floatList}, modes: control | postincrement, access: arch.Read,
	},
	{
		opcode: "1111 0010 00ee eeee", extension: "1110 0000 llll llll", name: "fmovem", size: extendedSize,
		operands: []field{floatList, floatBlock}, modes: predecrement, access: arch.Write,
	},
	{
		opcode: "1111 0010 00ee eeee", extension: "1111 0000 llll llll", name: "fmovem", size: extendedSize,
		operands: []field{floatList, floatBlock}, modes: controlAlterable, access: arch.Write,
	},

	// With the list in a register, the extent of the memory is not known.
	{
		opcode: "1111 0010 00ee eeee", extension: "1101 1000 0rrr 0000", name: "fmovem", size: extendedSize,
		operands: []field{effective, dynamicRegister}, modes: control | postincrement,
	},
	{
		opcode: "1111 0010 00ee eeee", extension: "1110 1000 0rrr 0000", name: "fmovem", size: extendedSize,
		operands: []field{dynamicRegister, effective}, modes: predecrement,
	},
	{
		opcode: "1111 0010 00ee eeee", extension: "1111 1000 0rrr 0000", name: "fmovem", size: extendedSize,
		operands: []field{dynamicRegister, effective}, modes: controlAlterable,
	},

	// Conditions.
	{opcode: "1111 0010 1000 0000", extension: "0000 0000 0000 0000", name: "fnop"},
	{opcode: "1111 0010 100c cccc", name: "fb", suffix: floatBranchCondition, size: wordSize, isUnsized: true, operands: []field{target}},
	{opcode: "1111 0010 110c cccc", name: "fb", suffix: floatBranchCondition, size: longSize, operands: []field{target}},
	{
		opcode: "1111 0010 0100 1rrr", extension: "0000 0000 000c cccc", name: "fdb", suffix: floatCondition, size: wordSize, isUnsized: true,
		operands: []field{lowData, target},
	},
	{
		opcode: "1111 0010 01ee eeee", extension: "0000 0000 000c cccc", name: "fs", suffix: floatCondition, size: byteSize, isUnsized: true,
		operands: []field{effective}, modes: dataAlterable, access: arch.Write,
	},
	{opcode: "1111 0010 0111 1010", extension: "0000 0000 000c cccc", name: "ftrap", suffix: floatCondition, size: wordSize, operands: []field{constant}},
	{opcode: "1111 0010 0111 1011", extension: "0000 0000 000c cccc", name: "ftrap", suffix: floatCondition, size: longSize, operands: []field{constant}},
	{opcode: "1111 0010 0111 1100", extension: "0000 0000 000c cccc", name: "ftrap", suffix: floatCondition},

	// The unit's own state, which is privileged.
	{opcode: "1111 0011 00ee eeee", name: "fsave", operands: []field{effective}, modes: controlAlterable | predecrement},
	{opcode: "1111 0011 01ee eeee", name: "frestore", operands: []field{effective}, modes: control | postincrement},

	// The 68040 copies a line of 16 bytes.
	{opcode: "1111 0110 0010 0rrr", extension: "1rrr 0000 0000 0000", name: "move16", operands: []field{lineStepped, secondLine}, access: arch.Read},
	{opcode: "1111 0110 0000 0rrr", name: "move16", operands: []field{lineStepped, fixedLine}, access: arch.Read},
	{opcode: "1111 0110 0000 1rrr", name: "move16", operands: []field{fixedLine, lineStepped}, access: arch.Write},
	{opcode: "1111 0110 0001 0rrr", name: "move16", operands: []field{lineAt, fixedLine}, access: arch.Read},
	{opcode: "1111 0110 0001 1rrr", name: "move16", operands: []field{fixedLine, lineAt}, access: arch.Write},
}
