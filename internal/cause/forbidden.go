package cause

import (
	"corestack/internal/arch"
)

// refusal is an access that the mappings do not allow, and the first address in it that they forbid.
type refusal struct {
	access  Access
	address uint64
}

// precedes goes by the order of a copy: byte after byte, and each read before its write.
func (r refusal) precedes(other refusal) bool {
	allowed, otherAllowed := r.address-r.access.At, other.address-other.access.At
	if allowed != otherAllowed {
		return allowed < otherAllowed
	}
	return r.access.Access == arch.Read && other.access.Access != arch.Read
}

// forbiddenAccess returns the operand that the process could not have used. Of two, it is the one that fails first.
func (d *diagnosis) forbiddenAccess(instruction *Instruction) (first refusal, found bool) {
	for _, access := range instruction.Accesses() {
		refused, isForbidden := d.refusalWithin(access, access.Size)
		if isForbidden && (!found || refused.precedes(first)) {
			first = refused
			found = true
		}
	}
	return first, found
}

// straddlingAccess is for a certain fault that no operand's start explains. It returns
// the operand of unknown size that can run into a forbidden page, if only one can.
func (d *diagnosis) straddlingAccess(instruction *Instruction) (refusal, bool) {
	var candidates []refusal
	for _, access := range instruction.Accesses() {
		refused, isForbidden := d.refusalWithin(access, arch.MaxPlainOperand)
		if isForbidden && access.Size == 0 {
			candidates = append(candidates, refused)
		}
	}
	if len(candidates) != 1 {
		return refusal{}, false
	}
	return candidates[0], true
}

// refusalWithin looks at the start of an access, and at the next page if size bytes reach that. No operand is longer than a page.
func (d *diagnosis) refusalWithin(access Access, size uint64) (refusal, bool) {
	if d.isForbidden(access.Access, access.At) {
		return refusal{access: access, address: access.At}, true
	}
	inPage := pageSize - access.At%pageSize
	nextPage := access.At + inPage
	return refusal{access: access, address: nextPage}, size > inPage && d.isForbidden(access.Access, nextPage)
}

func (d *diagnosis) isForbidden(access arch.Access, addr uint64) bool {
	mapping, isListed := d.Dump.Mappings.At(addr)
	if !isListed {
		// Not every dump lists the mappings of its files.
		return d.Modules.At(addr) == nil
	}
	writesReadOnly := access == arch.Write && !mapping.IsWritable()
	return mapping.Permissions == 0 || writesReadOnly
}
