package s390_test

import (
	"testing"

	"corestack/internal/arch/archtest"
	"corestack/internal/arch/s390"
)

// The texts are objdump's, unless a test says otherwise.

func TestSpell(t *testing.T) {
	archtest.Spell(t, s390.Z64, []archtest.SpellCase{
		{Code: "a7c40008", Text: "jle 0x10010", Target: 0x10010},
		{Code: "c0e5ffffff00", Text: "brasl %r14,0xfe00", Target: 0xfe00},
		{Code: "c010000c6f79", Text: "larl %r1,0x19def2", Target: 0x19def2},
		{Code: "c41800000010", Text: "lgrl %r1,0x10020", Target: 0x10020},
		{Code: "07ce", Text: "bler %r14"},
		{Code: "0700", Text: "nopr"},
		{Code: "47c08000", Text: "ble 0(%r8)"},
		{Code: "ec613ebe0055", Text: "risbgz %r6,%r1,62,62,0"},
		{Code: "e54ca008fffd", Text: "mvhi 8(%r10),-3"},
		{Code: "c047ffffffff", Text: "xilf %r4,4294967295"},
		{Code: "a517fff8", Text: "nill %r1,65528"},
		{Code: "94f8b003", Text: "ni 3(%r11),248"},
		{Code: "d21b00005000", Text: "mvc 0(28,%r0),0(%r5)"},
		{Code: "58123000", Text: "l %r1,0(%r2,%r3)"},
		{Code: "58120000", Text: "l %r1,0(%r2,%r0)"},
		{Code: "58100010", Text: "l %r1,16"},
		{Code: "e74120000006", Text: "vl %v4,0(%r1,%r2)"},
		{Code: "e70000000044", Text: "vzero %v0"},
		{Code: "ec12fffe0042", Text: "lochih %r1,-2"},
	})
}

// These have the base mnemonic of the Principles of Operation, where objdump has an extended one.
func TestVectorNamesThatXArchGetsWrong(t *testing.T) {
	archtest.Spell(t, s390.Z64, []archtest.SpellCase{
		{Code: "e722000010d6", Text: "vupl %v2,%v2,1"},       // vuplhw
		{Code: "e70600a00d5c", Text: "vistr %v16,%v22,0,10"}, // vistrb with the mask 10; s390xasm panics
	})
}

// The first two bits of an opcode give its length.
func TestUnknownOpcodesKeepTheirLength(t *testing.T) {
	archtest.Spell(t, s390.Z64, []archtest.SpellCase{
		{Code: "0000", Text: ".short 0x0000"},                       // zeros
		{Code: "b93b0001", Text: ".long 0xb93b0001"},                // nnpa with a reserved bit set
		{Code: "ff0012345678", Text: ".short 0xff00,0x1234,0x5678"}, // not assigned
	})
}
