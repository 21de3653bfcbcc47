package x86

import (
	"bytes"
	"strings"

	"golang.org/x/arch/x86/x86asm"

	"corestack/internal/arch"
)

// spellUnknown is for an instruction that x86asm refuses. It may know only the length, or not even that.
func (m *mode) spellUnknown(code []byte) arch.Spelling {
	spelling := arch.Spelling{Len: uint64(m.encodingOf(code).lengthByRule())}
	switch {
	case bytes.HasPrefix(code, []byte("\xf3\x0f\x1e\xfa")):
		spelling.Text = "endbr64"
	case bytes.HasPrefix(code, []byte("\xf3\x0f\x1e\xfb")):
		spelling.Text = "endbr32"
	}
	return spelling
}

// spell brings x86asm's text, which follows an objdump of long ago, up to date.
func (m *mode) spell(raw x86asm.Inst, code []byte, pc uint64) (spelling arch.Spelling) {
	spelling.Len = uint64(raw.Len)
	encoded := m.encodingOf(code)
	text := x86asm.GNUSyntax(raw, pc, nil)
	if isMisspelled(raw, encoded, text) {
		return spelling
	}
	const twoByteNop = "\x66\x90"
	if string(code[:raw.Len]) == twoByteNop {
		spelling.Text = "xchg %ax,%ax"
		return spelling
	}

	words, texts := split(text)
	next := pc + spelling.Len
	for _, arg := range raw.Args {
		switch arg := arg.(type) {
		case x86asm.Rel:
			texts = []string{spelling.RefersTo((next + uint64(arg)) & m.addressMask())}
		case x86asm.Imm:
			m.dropSign(texts, raw, arg)
		case x86asm.Mem:
			if arg.Base == x86asm.RIP {
				spelling.RefersTo(next + uint64(int32(arg.Disp)))
			}
			m.respellAddress(texts, raw, encoded, arg)
		}
	}
	numberStackTop(texts, raw)
	words, texts = respellPrefixes(words, texts, raw, encoded)
	words[len(words)-1] = m.respellName(words[len(words)-1], raw)
	spelling.Text = strings.TrimSpace(strings.Join(words, " ") + " " + strings.Join(texts, ","))
	return spelling
}

func (m *mode) addressMask() uint64 { return 1<<m.bits - 1 }

// split returns the prefixes with the mnemonic, and the operands.
func split(text string) (words, operands []string) {
	words = strings.Fields(strings.ReplaceAll(text, " {", "{"))
	last := words[len(words)-1]
	endsInMnemonic := len(words) == 1 || last[0] >= 'a' && last[0] <= 'z'
	if endsInMnemonic {
		return words, nil
	}
	for part := range strings.SplitSeq(last, ",") {
		// The commas of an address separate no operands.
		previous := len(operands) - 1
		isInAddress := previous >= 0 && strings.Count(operands[previous], "(") > strings.Count(operands[previous], ")")
		if isInAddress {
			operands[previous] += "," + part
		} else {
			operands = append(operands, part)
		}
	}
	return words[:len(words)-1], operands
}

// respellName drops the size where only one is likely, and uses the names that the GNU assembler documents.
func (m *mode) respellName(name string, raw x86asm.Inst) string {
	const moveToRegister, moveAccumulator = 0xb8, 0xa0
	opcode := raw.Opcode >> 24
	switch raw.Op {
	case x86asm.CALL, x86asm.JMP, x86asm.RET, x86asm.PUSH, x86asm.POP, x86asm.LEAVE, x86asm.ENTER, x86asm.PUSHFQ, x86asm.POPFQ, x86asm.XBEGIN:
		if m.bits == 64 {
			return strings.TrimSuffix(name, "q")
		}
		if name == "pushl" || name == "popl" {
			return strings.TrimSuffix(name, "l")
		}
	case x86asm.MOV:
		hasLongImmediate := opcode&^7 == moveToRegister && raw.DataSize == 64
		hasLongAddress := opcode&^3 == moveAccumulator && raw.AddrSize == 64
		if hasLongImmediate || hasLongAddress {
			return "movabs"
		}
	case x86asm.MOVSXD:
		if raw.DataSize == 64 {
			return "movslq"
		}
	case x86asm.CDQE:
		return "cltq"
	case x86asm.ANDN, x86asm.BEXTR, x86asm.BLSI, x86asm.BLSMSK, x86asm.BLSR, x86asm.BZHI, x86asm.MULX,
		x86asm.PDEP, x86asm.PEXT, x86asm.RORX, x86asm.SARX, x86asm.SHLX, x86asm.SHRX:
		return strings.ToLower(raw.Op.String())
	case x86asm.VPEXTRW_C5:
		return "vpextrw"
	case x86asm.ICEBP:
		return "int1"
	}
	return name
}

// respellPrefixes is for the prefixes that only pad an instruction, or have taken on a new meaning.
func respellPrefixes(words, operands []string, raw x86asm.Inst, encoded encoding) (newWords, newOperands []string) {
	name := words[len(words)-1]
	switch {
	case raw.Op == x86asm.NOP && len(operands) == 1 && raw.Mode == 64:
		words = nil
		for range bytes.Count(encoded.prefixes, []byte{byte(x86asm.PrefixDataSize)}) - 1 {
			words = append(words, "data16")
		}
		if address, isInCS := strings.CutPrefix(operands[0], "%cs:"); isInCS {
			return append(words, "cs", name), []string{address}
		}
		return append(words, name), operands
	case words[0] == "ds" && (raw.Op == x86asm.JMP || raw.Op == x86asm.CALL):
		words[0] = "notrack"
	case words[0] == "data16" && raw.Op == x86asm.CALL && raw.DataSize == 64: // the padded call of __tls_get_addr
		words = append(words[:len(words)-1], "rex.W", name)
	case words[0] == "repn":
		words[0] = "repnz"
	case words[0] == "rep" && (raw.Op == x86asm.RET || strings.HasPrefix(name, "cmps") || strings.HasPrefix(name, "scas")):
		words[0] = "repz"
	}
	return words, operands
}
