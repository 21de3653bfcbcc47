package zosdump

import (
	"encoding/binary"

	"corestack/internal/format/mvs"
)

// A record is a prefix and one page.
const (
	prefixSize = 64
	recordSize = prefixSize + mvs.PageSize
)

// The fields of a prefix. IBM maps it in BLSRDRPX, whose names for them we could not confirm.
const (
	prefixEyecatcher = 0x00
	prefixType       = 0x04
	// prefixOwner holds an ASID in four bytes, or the name of a component or a data space in eight.
	prefixOwner = 0x0c
	// prefixAddress has eight bytes in a DR2 record, and four in a DR1 record.
	prefixAddress = 0x14

	eyecatcherSize = 4
)

// The eyecatchers of a record.
const (
	dr1 = 0xc4d9f140 // "DR1 ", from a 31-bit system
	dr2 = 0xc4d9f240 // "DR2 ", from a 64-bit system
)

// recordType is two letters in EBCDIC.
type recordType uint16

const (
	virtualStorage   recordType = 0xc3e5 // "CV"
	summaryStorage   recordType = 0xe2e5 // "SV", a summary dump's copy of virtual storage
	componentData    recordType = 0xe2c3 // "SC"
	dataSpace        recordType = 0xc4e2 // "DS"
	summaryDataSpace recordType = 0xe2e2 // "SS", a summary dump's copy of a data space
)

// copyRank orders the copies of one page, the best first.
type copyRank uint8

const (
	// A summary dump is taken at the failure, and the rest of an SVC dump later, while the job may run on.
	summaryCopy copyRank = iota
	ordinaryCopy
	otherCopy
)

func (t recordType) rank() copyRank {
	switch t {
	case summaryStorage:
		return summaryCopy
	case virtualStorage:
		return ordinaryCopy
	}
	return otherCopy
}

// nameSize is the length of the name of a component, a job, a module or a system.
const nameSize = 8

// The names of component records, in EBCDIC.
const (
	// redactionName is "BLSREDCT". Such a record lists storage that was redacted.
	redactionName = "\xc2\xd3\xe2\xd9\xc5\xc4\xc3\xe3"
	// omittedName is "CORESTCK". Such a record lists address spaces that a cut omits.
	omittedName = "\xc3\xd6\xd9\xc5\xe2\xe3\xc3\xd2"
	// flawsName is "CORESTFL". Such a record says what was wrong with the files that a cut was made from.
	flawsName = "\xc3\xd6\xd9\xc5\xe2\xe3\xc6\xd3"
)

func isRecord(data []byte) bool {
	if len(data) < eyecatcherSize {
		return false
	}
	eyecatcher := binary.BigEndian.Uint32(data[prefixEyecatcher:])
	return eyecatcher == dr1 || eyecatcher == dr2
}

// prefix is the start of a record, which says what its page is.
type prefix []byte

func (p prefix) recordType() recordType { return recordType(binary.BigEndian.Uint16(p[prefixType:])) }

func (p prefix) isHeader() bool {
	const letterH = 0xc8
	return p[prefixType] == letterH
}

func (p prefix) isDataSpace() bool {
	return p.recordType() == dataSpace || p.recordType() == summaryDataSpace
}

// isShared reports whether the page is 64-bit shared storage, which is filed under the name IARHVSHR.
func (p prefix) isShared() bool {
	const nameStart = 0xc9c1d9c8 // "IARH"
	return binary.BigEndian.Uint32(p[prefixOwner:]) == nameStart
}

// asid returns the address space that the page is filed under. It fails if the prefix has a name instead.
func (p prefix) asid() (owner, bool) {
	word := binary.BigEndian.Uint32(p[prefixOwner:])
	return owner(word), word <= uint32(maxASID)
}

// hasName takes a name in EBCDIC.
func (p prefix) hasName(name string) bool { return string(p[prefixOwner:][:nameSize]) == name }

func (p prefix) address() uint64 {
	if binary.BigEndian.Uint32(p[prefixEyecatcher:]) == dr1 {
		return uint64(binary.BigEndian.Uint32(p[prefixAddress:]))
	}
	return binary.BigEndian.Uint64(p[prefixAddress:])
}

// emptyRecord returns a record of no type, which belongs to no address space.
func emptyRecord() []byte {
	record := make([]byte, recordSize)
	binary.BigEndian.PutUint32(record[prefixEyecatcher:], dr2)
	return record
}

// componentRecord returns a record of component data. It takes a name in EBCDIC.
func componentRecord(name string, data []byte) []byte {
	record := emptyRecord()
	binary.BigEndian.PutUint16(record[prefixType:], uint16(componentData))
	copy(record[prefixOwner:], name)
	copy(record[prefixSize:], data)
	return record
}
