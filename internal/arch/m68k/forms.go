package m68k

import "corestack/internal/arch"

// form matches a group of opcodes. extraWords are skipped before decode runs.
type form struct {
	mask, bits uint16
	extraWords uint64
	decode     func(*decoder)
}

// forms covers the user-mode instructions of the 68020 to 68060 and the 68881,
// after the M68000 Programmer's Reference Manual, section 8. The first match
// wins, so a special case stands before the group whose encoding it borrows.
var forms = []form{
	{0xf5bf, 0x003c, 1, nothing},                        // ori, andi, eori to ccr
	{0xfdff, 0x0cfc, 2, writesDataRegs},                 // cas2
	{0xf9c0, 0x00c0, 1, reads(4)},                       // chk2, cmp2
	{0xffc0, 0x0800, 1, reads(1)},                       // btst #n
	{0xff00, 0x0800, 1, modifies(1)},                    // bchg, bclr, bset #n
	{0xf9c0, 0x08c0, 0, intoExtensionRegs(modifies(4))}, // cas
	{0xf138, 0x0108, 1, intoDataReg(nothing)},           // movep
	{0xf1c0, 0x0100, 0, reads(1)},                       // btst
	{0xf100, 0x0100, 0, modifies(1)},                    // bchg, bclr, bset
	{0xff00, 0x0c00, 0, withImmediate(readsSized)},      // cmpi
	{0xf100, 0x0000, 0, withImmediate(modifiesSized)},   // ori, andi, subi, addi, eori

	{0xffff, 0x284c, 0, pads}, // movea.l a4, a4
	{0xf000, 0x1000, 0, move(1)},
	{0xf000, 0x2000, 0, move(4)},
	{0xf000, 0x3000, 0, move(2)},

	{0xffff, 0x4afc, 0, halt},                               // illegal
	{0xffff, 0x4e47, 0, halt},                               // trap #7, which is __builtin_trap
	{0xffff, 0x4e71, 0, pads},                               // nop
	{0xffff, 0x4e74, 0, returnAndPop},                       // rtd
	{0xffff, 0x4e76, 0, nothing},                            // trapv
	{0xfffd, 0x4e75, 0, returns},                            // rts, rtr
	{0xfff0, 0x4e40, 0, systemCall},                         // trap
	{0xfff8, 0x4e50, 0, link(2)},                            // link.w
	{0xfff8, 0x4808, 0, link(4)},                            // link.l
	{0xfff8, 0x4e58, 0, unlink},                             // unlk
	{0xffc0, 0x4e80, 0, jump(arch.Call, arch.Call)},         // jsr
	{0xffc0, 0x4ec0, 0, jump(arch.Jump, arch.JumpIndirect)}, // jmp
	{0xfff8, 0x4848, 0, halt},                               // bkpt
	{0xfe38, 0x4800, 0, writesLowReg},                       // swap, ext, extb
	{0xffc0, 0x4800, 0, modifies(1)},                        // nbcd
	{0xffc0, 0x4840, 0, pushAddress},                        // pea
	{0xfb80, 0x4880, 0, moveMultiple},                       // movem
	{0xff80, 0x4c00, 0, intoExtensionRegs(reads(4))},        // long mul and div
	{0xf1c0, 0x41c0, 0, loadAddress},                        // lea
	{0xf1c0, 0x4100, 0, reads(4)},                           // chk.l
	{0xf1c0, 0x4180, 0, reads(2)},                           // chk.w
	{0xfdc0, 0x40c0, 0, modifies(2)},                        // move from sr, ccr
	{0xfdc0, 0x44c0, 0, reads(2)},                           // move to ccr, sr
	{0xf900, 0x4000, 0, modifiesSized},                      // negx, clr, neg, not
	{0xffc0, 0x4ac0, 0, modifies(1)},                        // tas
	{0xff00, 0x4a00, 0, readsSized},                         // tst

	{0xf0f8, 0x50c8, 0, countAndBranch}, // dbcc
	{0xf0ff, 0x50fa, 1, nothing},        // trapcc.w
	{0xf0ff, 0x50fb, 2, nothing},        // trapcc.l
	{0xf0ff, 0x50fc, 0, nothing},        // trapcc
	{0xf0c0, 0x50c0, 0, modifies(1)},    // scc
	{0xf000, 0x5000, 0, addQuick},

	{0xff00, 0x6000, 0, branch(arch.Jump)},
	{0xff00, 0x6100, 0, branch(arch.Call)},
	{0xf000, 0x6000, 0, branch(arch.Branch)},
	{0xf100, 0x7000, 0, moveQuick},

	{0xb0c0, 0x80c0, 0, intoDataReg(reads(2))}, // div.w, mul.w
	{0xf0c0, 0x90c0, 0, addAddress(arch.Sub)},
	{0xf0c0, 0xd0c0, 0, addAddress(arch.Add)},
	{0xf0c0, 0xb0c0, 0, compareAddress},
	{0xf138, 0xb108, 0, registerPair},            // cmpm
	{0xf100, 0xb100, 0, modifiesSized},           // eor
	{0xf100, 0xb000, 0, readsSized},              // cmp
	{0xf1f8, 0xc188, 0, exchangeMixed},           // exg of a data and an address register
	{0xf1f0, 0x8140, 1, registerPair},            // pack
	{0xf1f0, 0x8180, 1, registerPair},            // unpk
	{0xa130, 0x8100, 0, registerPair},            // sbcd, subx, abcd, exg, addx
	{0xa100, 0x8100, 0, modifiesSized},           // or, sub, and, add to memory
	{0xa100, 0x8000, 0, intoDataReg(readsSized)}, // the same, to a register

	{0xffc0, 0xe8c0, 1, reads(4)},                    // bftst
	{0xffc0, 0xefc0, 1, modifies(4)},                 // bfins
	{0xf9c0, 0xe9c0, 0, intoExtensionRegs(reads(4))}, // bfextu, bfexts, bfffo
	{0xf9c0, 0xe8c0, 1, modifies(4)},                 // bfchg, bfclr, bfset
	{0xf8c0, 0xe0c0, 0, modifies(2)},                 // shifts of memory
	{0xf000, 0xe000, 0, writesLowReg},                // shifts of a register

	{0xffc0, 0xf200, 0, floatGeneral},
	{0xfff8, 0xf248, 1, countAndBranch}, // fdbcc
	{0xffff, 0xf27a, 2, nothing},        // ftrapcc.w
	{0xffff, 0xf27b, 3, nothing},        // ftrapcc.l
	{0xffff, 0xf27c, 1, nothing},        // ftrapcc
	{0xffc0, 0xf240, 1, modifies(1)},    // fscc
	{0xffff, 0xf280, 1, nothing},        // fnop
	{0xff80, 0xf280, 0, floatBranch},
	{0xfff8, 0xf620, 1, moveLine}, // move16 between registers
	{0xffe0, 0xf600, 2, moveLine}, // move16 with an address
}
