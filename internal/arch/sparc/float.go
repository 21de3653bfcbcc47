package sparc

// floatOp is an instruction that opf chooses, and the kind of register in each of its fields.
type floatOp struct {
	name         string
	rs1, rs2, rd bank
}

// floatOps are listed by opf.
var floatOps = [...]floatOp{
	// One source.
	0x001: {name: "fmovs", rs2: single, rd: single},
	0x002: {name: "fmovd", rs2: double, rd: double},
	0x003: {name: "fmovq", rs2: double, rd: double},
	0x005: {name: "fnegs", rs2: single, rd: single},
	0x006: {name: "fnegd", rs2: double, rd: double},
	0x007: {name: "fnegq", rs2: double, rd: double},
	0x009: {name: "fabss", rs2: single, rd: single},
	0x00a: {name: "fabsd", rs2: double, rd: double},
	0x00b: {name: "fabsq", rs2: double, rd: double},
	0x029: {name: "fsqrts", rs2: single, rd: single},
	0x02a: {name: "fsqrtd", rs2: double, rd: double},
	0x02b: {name: "fsqrtq", rs2: double, rd: double},

	// Two sources.
	0x041: {name: "fadds", rs1: single, rs2: single, rd: single},
	0x042: {name: "faddd", rs1: double, rs2: double, rd: double},
	0x043: {name: "faddq", rs1: double, rs2: double, rd: double},
	0x045: {name: "fsubs", rs1: single, rs2: single, rd: single},
	0x046: {name: "fsubd", rs1: double, rs2: double, rd: double},
	0x047: {name: "fsubq", rs1: double, rs2: double, rd: double},
	0x049: {name: "fmuls", rs1: single, rs2: single, rd: single},
	0x04a: {name: "fmuld", rs1: double, rs2: double, rd: double},
	0x04b: {name: "fmulq", rs1: double, rs2: double, rd: double},
	0x04d: {name: "fdivs", rs1: single, rs2: single, rd: single},
	0x04e: {name: "fdivd", rs1: double, rs2: double, rd: double},
	0x04f: {name: "fdivq", rs1: double, rs2: double, rd: double},
	0x069: {name: "fsmuld", rs1: single, rs2: single, rd: double},
	0x06e: {name: "fdmulq", rs1: double, rs2: double, rd: double},

	// VIS 3 negates or halves the result.
	0x051: {name: "fnadds", rs1: single, rs2: single, rd: single},
	0x052: {name: "fnaddd", rs1: double, rs2: double, rd: double},
	0x059: {name: "fnmuls", rs1: single, rs2: single, rd: single},
	0x05a: {name: "fnmuld", rs1: double, rs2: double, rd: double},
	0x061: {name: "fhadds", rs1: single, rs2: single, rd: single},
	0x062: {name: "fhaddd", rs1: double, rs2: double, rd: double},
	0x065: {name: "fhsubs", rs1: single, rs2: single, rd: single},
	0x066: {name: "fhsubd", rs1: double, rs2: double, rd: double},
	0x071: {name: "fnhadds", rs1: single, rs2: single, rd: single},
	0x072: {name: "fnhaddd", rs1: double, rs2: double, rd: double},
	0x079: {name: "fnsmuld", rs1: single, rs2: single, rd: double},

	// Conversions. An integer, i, lies in a single register, and an extended one, x, in a double.
	0x081: {name: "fstox", rs2: single, rd: double},
	0x082: {name: "fdtox", rs2: double, rd: double},
	0x083: {name: "fqtox", rs2: double, rd: double},
	0x084: {name: "fxtos", rs2: double, rd: single},
	0x088: {name: "fxtod", rs2: double, rd: double},
	0x08c: {name: "fxtoq", rs2: double, rd: double},
	0x0c4: {name: "fitos", rs2: single, rd: single},
	0x0c6: {name: "fdtos", rs2: double, rd: single},
	0x0c7: {name: "fqtos", rs2: double, rd: single},
	0x0c8: {name: "fitod", rs2: single, rd: double},
	0x0c9: {name: "fstod", rs2: single, rd: double},
	0x0cb: {name: "fqtod", rs2: double, rd: double},
	0x0cc: {name: "fitoq", rs2: single, rd: double},
	0x0cd: {name: "fstoq", rs2: single, rd: double},
	0x0ce: {name: "fdtoq", rs2: double, rd: double},
	0x0d1: {name: "fstoi", rs2: single, rd: single},
	0x0d2: {name: "fdtoi", rs2: double, rd: single},
	0x0d3: {name: "fqtoi", rs2: double, rd: single},
}

// precisions are listed by the last two bits of opf, in the instructions that have one form for each.
var precisions = [4]struct {
	suffix string
	bank   bank
}{1: {"s", single}, 2: {"d", double}, 3: {"q", double}}

func (w word) opf() word { return w.bits(5, 9) }

// byOpf spells the instruction that a table has for opf. A field that it does not use must be zero.
func (w word) byOpf(table []floatOp) string {
	if int(w.opf()) >= len(table) || table[w.opf()].name == "" {
		return ""
	}
	form := table[w.opf()]
	fields := [...]struct {
		kind bank
		at   int
	}{{form.rs1, rs1At}, {form.rs2, rs2At}, {form.rd, rdAt}}

	var operands []string
	for _, field := range fields {
		if field.kind != unused {
			operands = append(operands, w.reg(field.kind, field.at))
		} else if w.bits(field.at, 5) != 0 {
			return ""
		}
	}
	return join(form.name, operands...)
}

// floatCompareOrMove spells the instructions that set or test a condition.
func (w word) floatCompareOrMove() string {
	const compare, compareSignalling = 0x50, 0x54
	const moveMask, moveOnCondition, moveOnRegister = 0x1c, 0x00, 0x04
	precision := precisions[w.opf()&3]
	if precision.bank == unused {
		return ""
	}
	from := w.reg(precision.bank, rs2At)
	to := w.reg(precision.bank, rdAt)

	switch operation := w.opf() &^ 3; {
	case operation == compare:
		return w.floatCompare("fcmp"+precision.suffix, precision.bank)
	case operation == compareSignalling:
		return w.floatCompare("fcmpe"+precision.suffix, precision.bank)
	case operation&moveMask == moveOnCondition && !w.has(10) && !w.has(18):
		if codes := w.bits(11, 3); conditionCodes[codes] != "" {
			return join("fmov"+precision.suffix+conditionIn(codes, w.bits(14, 4)), conditionCodes[codes], from, to)
		}
	case operation&moveMask == moveOnRegister && !w.has(13):
		if condition := registerMoveConditions[w.bits(10, 3)]; condition != "" {
			return join("fmovr"+precision.suffix+condition, w.first(), from, to)
		}
	}
	return ""
}

// floatCompare leaves out fcc0, the only such register that V8 had.
func (w word) floatCompare(name string, kind bank) string {
	switch codes := w.bits(rdAt, 5); {
	case codes == 0:
		return join(name, w.reg(kind, rs1At), w.reg(kind, rs2At))
	case codes < firstIntegerCodes:
		return join(name, conditionCodes[codes], w.reg(kind, rs1At), w.reg(kind, rs2At))
	}
	return ""
}

// fusedOps multiply and add. They are listed by the four bits that follow rs3.
var fusedOps = [16]struct {
	name string
	bank bank
}{
	0x0: {"fpmaddx", double}, 0x4: {"fpmaddxhi", double},
	0x1: {"fmadds", single}, 0x2: {"fmaddd", double},
	0x5: {"fmsubs", single}, 0x6: {"fmsubd", double},
	0x9: {"fnmsubs", single}, 0xa: {"fnmsubd", double},
	0xd: {"fnmadds", single}, 0xe: {"fnmaddd", double},
}

func (w word) fused() string {
	form := fusedOps[w.bits(5, 4)]
	if form.name == "" {
		return ""
	}
	return join(form.name, w.reg(form.bank, rs1At), w.reg(form.bank, rs2At), w.reg(form.bank, rs3At), w.reg(form.bank, rdAt))
}
