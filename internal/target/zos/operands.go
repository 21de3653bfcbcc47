package zos

import (
	"bytes"
	"encoding/hex"
	"slices"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/arch/all"
	"corestack/internal/ebcdic"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

const dataException = "S0C7"

// FailedInstruction is the one that a program check names.
type FailedInstruction struct {
	Address uint64
	// Code starts with the instruction's bytes.
	Code []byte
	// Regs are those at the program check. An operand that needs an unknown one ends the list.
	Regs arch.Regs
	Mode mvs.Mode
}

// AddOperands gives a crash the operands that its instruction has in storage. The crash must have its abend code.
func AddOperands(crash *report.Crash, failed FailedInstruction, storage *mvs.Storage) {
	fault, _ := crash.First()
	if fault.Code == operationException {
		return // the CPU took the bytes for no instruction
	}
	failed, ok := failed.executed(storage)
	if !ok {
		return
	}
	if mayHaveCompleted(fault.Code) {
		inst, _ := all.ZOS.Decode(failed.Code, failed.Address)
		failed.Regs.Forget(inst.Writes())
	}
	for _, operand := range all.ZOSStorageOperands(failed.Code, failed.Address) {
		addr, isKnown := operand.Address(&failed.Regs)
		if !isKnown {
			return // a later operand would be taken for this one
		}
		addr = failed.Mode.Address(addr)
		shown := report.Operand{Address: report.Address(addr), Length: operand.Length}
		data := make([]byte, operand.Length)
		if len(data) > 0 && storage.Read(data, addr) == nil {
			shown.Bytes = hex.EncodeToString(data)
			if fault.Code == dataException && operand.MustBePacked {
				shown.NotPacked, shown.Text = judgePacked(data, storage.Text)
			}
		}
		crash.Operands = append(crash.Operands, shown)
	}
}

// executed returns the instruction that an EX ran, and any other as it is. It returns false if that is not dumped.
func (f FailedInstruction) executed(storage *mvs.Storage) (FailedInstruction, bool) {
	modifier, isExecute := all.ZOSExecuteModifier(f.Code)
	if !isExecute {
		return f, true
	}
	operands := all.ZOSStorageOperands(f.Code, f.Address)
	if len(operands) == 0 {
		return f, false
	}
	addr, hasAddress := operands[0].Address(&f.Regs)
	bits, hasBits := f.Regs.Get(modifier)
	f.Address = f.Mode.Address(addr)
	f.Code = codeAt(storage, f.Address)
	if !hasAddress || len(f.Code) == 0 {
		return f, false
	}
	if modifier == arch.NoReg {
		return f, true
	}
	f.Code[1] |= byte(bits)
	return f, hasBits
}

// codeAt returns the bytes of the longest instruction that can start at addr, or as many as are dumped.
func codeAt(storage *mvs.Storage, addr uint64) []byte {
	const halfword = 2
	code := make([]byte, mvs.MaxInstructionLength)
	for len(code) > 0 && storage.Read(code, addr) != nil {
		code = code[:len(code)-halfword]
	}
	return code
}

// mayHaveCompleted reports whether a program check can come after its instruction has set a general register:
// an overflow, or a CVB whose result is too large.
func mayHaveCompleted(abend string) bool { return abend == "S0C8" || abend == "S0C9" }

// judgePacked says what data is in place of packed decimal, and returns nothing if it is valid.
func judgePacked(data []byte, page *ebcdic.Table) (content report.NotPacked, text string) {
	const blank, signOfBlank = 0x40, "4"
	nibbles := hex.EncodeToString(data)
	digits, sign := nibbles[:len(nibbles)-1], nibbles[len(nibbles)-1:]
	hasValidDigits := !strings.ContainsAny(digits, "abcdef")
	hasValidSign := strings.ContainsAny(sign, "abcdef")
	isAll := func(b byte) bool { return bytes.Count(data, []byte{b}) == len(data) }
	isControlOrAccented := func(b byte) bool { return page[b] < ' ' || page[b] > '~' }
	switch {
	case hasValidDigits && hasValidSign:
		return "", ""
	case isAll(blank):
		return report.IsBlanks, ""
	case isAll(0x00):
		return report.IsLowValues, ""
	case isAll(0xff):
		return report.IsHighValues, ""
	case strings.Trim(digits, "0") == "" && sign == signOfBlank:
		return report.IsPackedBlanks, ""
	case !slices.ContainsFunc(data, isControlOrAccented):
		return report.IsText, page.Decode(data)
	case !hasValidDigits:
		return report.HasBadDigit, ""
	}
	return report.HasBadSign, ""
}
