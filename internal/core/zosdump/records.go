package zosdump

import (
	"encoding/binary"

	"corestack/internal/core"
	"corestack/internal/core/unpack"
	"corestack/internal/ebcdic"
	"corestack/internal/format/mvs"
)

// A record is a prefix and one page.
const (
	prefixSize = 64
	recordSize = prefixSize + mvs.PageSize
)

// HeadSize is how much of a file IsDump looks at.
const HeadSize = 2 * (recordSize + unpack.DescriptorSize)

// The eyecatchers "DR1 " and "DR2 ", of 31-bit and of 64-bit systems.
const dr1, dr2 = 0xc4d9f140, 0xc4d9f240

func isRecord(data []byte) bool {
	return len(data) >= 4 && (binary.BigEndian.Uint32(data) == dr1 || binary.BigEndian.Uint32(data) == dr2)
}

// isDataSpace reports whether a record's type is "DS", or "SS" for a summary dump's copy.
func isDataSpace(prefix []byte) bool {
	const dataSpace, summaryDataSpace = 0xc4e2, 0xe2e2
	recordType := binary.BigEndian.Uint16(prefix[4:])
	return recordType == dataSpace || recordType == summaryDataSpace
}

// nameSize is the length of the name of a component, a job or a module.
const nameSize = 8

// redactionName is that of the component records which list what was redacted.
const redactionName = "BLSREDCT"

// emptyRecord returns a record of no type, which belongs to no address space.
func emptyRecord() []byte {
	record := make([]byte, recordSize)
	binary.BigEndian.PutUint32(record, dr2)
	return record
}

// componentRecord returns a record of component data.
func componentRecord(name string, data []byte) []byte {
	record := emptyRecord()
	copy(record[4:], ebcdic.Eyecatcher("SC"))
	copy(record[0x0c:], ebcdic.Eyecatcher(name))
	copy(record[prefixSize:], data)
	return record
}

// IsDump reports whether a file starts like a z/OS dump.
func IsDump(head []byte) bool {
	_, ok := leadOf(head)
	return ok
}

// UsefulSize says of a dump that is being unpacked whether its records still go on.
func UsefulSize(file *core.PagedFile, head []byte) unpack.Size {
	lead, _ := leadOf(head)
	p := part{lead: lead}
	last := file.Size/(recordSize+lead) - 1
	for eyecatcher := make([]byte, 4); last > 0 && (file.Read(eyecatcher, p.offset(last)) != nil || !isRecord(eyecatcher)); {
		last--
	}
	if end := unpack.Size(p.offset(last + 1)); end+unpack.Unquestioned <= unpack.Size(file.Size) {
		return end
	}
	return unpack.Unstated
}

// leadOf returns how many bytes precede each record. The second record serves if the first is damaged.
func leadOf(head []byte) (uint64, bool) {
	for number := range 2 {
		for _, lead := range [...]int{0, unpack.DescriptorSize} {
			if at := number*(recordSize+lead) + lead; at < len(head) && isRecord(head[at:]) {
				return uint64(lead), true
			}
		}
	}
	return 0, false
}

// part is one file of a dump.
type part struct {
	*unpack.File
	cache *core.PagedFile
	lead  uint64
}

func (p *part) offset(record uint64) uint64 { return record*(recordSize+p.lead) + p.lead }

// wholeCount is the number of records that are whole.
func (p *part) wholeCount() uint64 { return p.Size / (recordSize + p.lead) }

// surplus is the size of a last record that is not whole.
func (p *part) surplus() uint64 { return p.Size % (recordSize + p.lead) }
