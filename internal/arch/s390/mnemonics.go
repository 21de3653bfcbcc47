package s390

import (
	"slices"

	"golang.org/x/arch/s390x/s390xasm"
)

// conditions name a branch's mask, but for never and always.
var conditions = [16]string{1: "o", "h", "nle", "l", "nhe", "lh", "ne", "e", "nlh", "he", "nl", "le", "nh", "no"}

// keepsBaseName are those for which s390xasm's extended mnemonic can be wrong, or makes it panic.
var keepsBaseName = []s390xasm.Op{s390xasm.VFLL, s390xasm.VISTR, s390xasm.VMAL, s390xasm.VUPL}

// extendedMnemonic returns the name that stands for an operation with some of its masks, and the operands that are left.
func extendedMnemonic(raw s390xasm.Inst) (name string, args []s390xasm.Arg) {
	args = writtenArgs(raw)
	switch raw.Op {
	case s390xasm.BRC:
		return branchName(args, "j", "", "jnop")
	case s390xasm.BRCL:
		return branchName(args, "jg", "", "jgnop")
	case s390xasm.BC:
		return branchName(args, "b", "", "nop")
	case s390xasm.BCR:
		if args[0] == never && args[1] == s390xasm.R0 {
			return "nopr", nil
		}
		return branchName(args, "b", "r", "nopr")
	case s390xasm.RISBG, s390xasm.RISBGN:
		const lastBit, flags, zeroesRest = 3, 0xc0, 0x80
		if end := args[lastBit].(s390xasm.Imm); end&flags == zeroesRest {
			args[lastBit] = end &^ zeroesRest
			return raw.Op.String() + "z", args
		}
	case s390xasm.VL, s390xasm.VST, s390xasm.VLM, s390xasm.VSTM, s390xasm.POPCNT: // their last mask is optional
		if last := len(args) - 1; args[last] == s390xasm.Mask(0) {
			return raw.Op.String(), args[:last]
		}
	case s390xasm.VGBM:
		if args[1] == s390xasm.Imm(0) {
			return "vzero", args[:1]
		}
	}
	if slices.Contains(keepsBaseName, raw.Op) {
		return raw.Op.String(), args
	}
	name = s390xasm.HandleExtndMnemonic(&raw) // it takes out the masks that the name stands for
	return name, writtenArgs(raw)
}

func branchName(args []s390xasm.Arg, stem, ending, ifNever string) (string, []s390xasm.Arg) {
	if args[0] == never {
		return ifNever, args[1:]
	}
	return stem + conditions[args[0].(s390xasm.Mask)] + ending, args[1:]
}

// writtenArgs leaves out the last field of a vector instruction, which only extends its registers' numbers.
func writtenArgs(raw s390xasm.Inst) []s390xasm.Arg {
	args := slices.DeleteFunc(raw.Args[:], func(arg s390xasm.Arg) bool { return arg == nil })
	if hasPrefix(raw.Op.String(), "v", "wf") {
		return args[:len(args)-1]
	}
	return args
}
