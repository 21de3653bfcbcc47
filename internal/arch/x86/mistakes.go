package x86

import (
	"slices"
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

// mendVector corrects the mistakes that x86asm makes in an instruction with a vector prefix.
func (m *mode) mendVector(raw *x86asm.Inst, code []byte) {
	const addressKind, fromRIP = 0xc7, 0x05
	encoded := m.encodingOf(code)
	// These have no ModRM byte, but it reads one.
	if raw.Op == x86asm.VZEROUPPER || raw.Op == x86asm.VZEROALL {
		raw.Len = encoded.restAt
	}
	// It takes the prefix's later bytes for prefixes of their own, such as a segment.
	clear(raw.Prefix[1:])
	for i, arg := range raw.Args {
		mem, ok := arg.(x86asm.Mem)
		if !ok {
			continue
		}
		mem.Segment = 0
		// It takes an address that counts from rip for an absolute one.
		if m.bits == 64 && encoded.rest[0]&addressKind == fromRIP {
			mem.Base = x86asm.RIP
		}
		raw.Args[i] = mem
	}
}

// hasUnusedPrefix reports whether x86asm has taken a newer instruction for an older one with a needless prefix.
func hasUnusedPrefix(raw x86asm.Inst, encoded encoding) bool {
	const firstBranch, lastBranch = 0x80, 0x8f // before these, f2 is bnd
	isBranch := encoded.opcodeMap == map0F && encoded.opcode >= firstBranch && encoded.opcode <= lastBranch
	if encoded.opcodeMap == oneByteMap || isBranch {
		return false
	}
	return slices.ContainsFunc(raw.Prefix[:len(encoded.prefixes)], func(prefix x86asm.Prefix) bool {
		isUnused := prefix&x86asm.PrefixImplicit == 0
		switch prefix & 0xff {
		case x86asm.PrefixREP, x86asm.PrefixREPN:
			return isUnused && !encoded.hasPrefix(x86asm.PrefixLOCK)
		case x86asm.PrefixDataSize:
			return isUnused && raw.Op != x86asm.NOP
		}
		return false
	})
}

// isMisspelled picks the instructions for which x86asm's text has a wrong name, size, register or mode.
func isMisspelled(raw x86asm.Inst, encoded encoding, text string) bool {
	startsWith := func(start string) bool { return strings.HasPrefix(raw.Op.String(), start) }
	switch {
	case hasUnusedPrefix(raw, encoded):
		return true
	case encoded.broadcastsOrRounds && !strings.Contains(text, "{1to"):
		return true
	case startsWith("VPMOVM2"), startsWith("VPBROADCASTM"): // their source is taken for a write mask
		return true
	case startsWith("VCVT") && raw.Prefix[0].IsEVEX():
		return true
	case startsWith("VCVTPD2"), startsWith("VCVTTPD2"), startsWith("VFPCLASSP"): // only a suffix tells how much memory they read
		return raw.MemBytes != 0
	}
	return raw.Mode == 64 && slices.Contains(segmentOps, raw.Op)
}

// segmentOps get the wrong size in 64-bit mode.
var segmentOps = []x86asm.Op{
	x86asm.LCALL, x86asm.LJMP, x86asm.LRET, x86asm.SYSRET, x86asm.SYSEXIT, x86asm.LSL,
	x86asm.LGDT, x86asm.LIDT, x86asm.SGDT, x86asm.SIDT,
}
