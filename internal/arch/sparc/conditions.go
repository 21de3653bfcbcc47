package sparc

// The conditions that branches, moves and traps test, by their number.
var (
	integerConditions = [16]string{"n", "e", "le", "l", "leu", "cs", "neg", "vs", "a", "ne", "g", "ge", "gu", "cc", "pos", "vc"}
	floatConditions   = [16]string{"n", "ne", "lg", "ul", "l", "ug", "g", "u", "a", "e", "ue", "ge", "uge", "le", "ule", "o"}
	// A register is compared with zero. Branches and moves have different names for two of the outcomes.
	registerBranchConditions = [8]string{1: "z", 2: "lez", 3: "lz", 5: "nz", 6: "gz", 7: "gez"}
	registerMoveConditions   = [8]string{1: "e", 2: "lez", 3: "lz", 5: "ne", 6: "gz", 7: "gez"}
)

// conditionCodes are the registers that hold the outcome of a comparison, as a conditional move numbers them.
var conditionCodes = [8]string{"%fcc0", "%fcc1", "%fcc2", "%fcc3", firstIntegerCodes: "%icc", 6: "%xcc"}

const firstIntegerCodes = 4

// conditionIn names a condition of one of the conditionCodes.
func conditionIn(codes, condition word) string {
	if codes >= firstIntegerCodes {
		return integerConditions[condition]
	}
	return floatConditions[condition]
}
