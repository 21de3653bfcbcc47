package arm

// isFiberExit is given the code from four bytes before a return address. It knows
// the A32 instructions that glibc's makecontext and Boost have a fiber return to.
func isFiberExit(code []byte) bool {
	const (
		movsR0R4, zeroR0, bxLR = 0xe1b00004, 0xe3a00000, 0xe12fff1e
		// These are the top bytes of branches, whose targets vary.
		bne, b, bl = 0x1a, 0xea, 0xeb
		// blx has one bit of its target there.
		blx = 0xfa
	)
	c := layout.Cursor(code)
	before, first, second, third := c.Uint(4), c.Uint(4), c.Uint(4), c.Uint(4)
	isGlibcs := first == movsR0R4 && second>>24 == bne && third>>24 == b
	isCall := second>>24 == bl || second>>24&^1 == blx
	isBoosts := before == bxLR && first == zeroR0 && isCall
	return isGlibcs || isBoosts
}
