package langtest

import "corestack/internal/arch"

// CPUs have both word sizes and both byte orders.
var CPUs = []arch.Name{"x86-64", "s390x", "arm", "m68k"}

// Damage overwrites words in the first 256 bytes of these records, each with an address in one of them or with a number.
// Any bytes are valid edits, so a fuzzer can choose them. Each takes four: a record and an offset, and the same for the value.
func (p *Process) Damage(records []uint64, edits []byte) {
	address := func(record, offset byte) uint64 { return records[int(record)%len(records)] + uint64(offset&^3) }
	for ; len(edits) >= 4; edits = edits[4:] {
		value := address(edits[2], edits[3])
		if isNumber := edits[3]&1 == 1; isNumber {
			byteIndex := edits[3] >> 1 & 7
			value = uint64(int8(edits[2])) << (8 * byteIndex)
		}
		p.Put(address(edits[0], edits[1]), value)
	}
}
