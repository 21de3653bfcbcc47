package zosdump

import (
	"encoding/binary"
	"slices"

	"corestack/internal/ebcdic"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// A cut lists the address spaces that it omits, in component records of corestack's own.
// The page of each is an array of entries, which an ASID of zero ends.
// Users store bundles, so this layout must stay readable.
const (
	omittedASID      = 0 // two bytes
	omittedJob       = 2 // the job's name in EBCDIC, padded with zeros
	omittedEntrySize = omittedJob + nameSize

	omittedPerRecord = mvs.PageSize / omittedEntrySize
)

// omittedRecords returns the records that list these address spaces.
func omittedRecords(spaces []report.AddressSpace, text *ebcdic.Table) []byte {
	var records []byte
	for group := range slices.Chunk(spaces, omittedPerRecord) {
		var entries []byte
		for _, space := range group {
			entry := make([]byte, omittedEntrySize)
			binary.BigEndian.PutUint16(entry[omittedASID:], uint16(space.ASID))
			for i, character := range []rune(space.Job) {
				// The name was decoded with this table, so the table has each of its characters.
				entry[omittedJob+i] = byte(slices.Index(text[:], character))
			}
			entries = append(entries, entry...)
		}
		records = append(records, componentRecord(omittedName, entries)...)
	}
	return records
}

// omittedJobs returns the job name of each address space that the dump, if it is a cut, omits.
func (x index) omittedJobs(text *ebcdic.Table) (map[owner]string, error) {
	jobs := map[owner]string{}
	for _, s := range x {
		for _, record := range s.omittedLists {
			entries, err := s.part.cache.Available(s.part.pageOffset(record), mvs.PageSize)
			if err != nil {
				return nil, err
			}
			for ; len(entries) >= omittedEntrySize; entries = entries[omittedEntrySize:] {
				asid := owner(binary.BigEndian.Uint16(entries[omittedASID:]))
				if asid == 0 {
					break
				}
				jobs[asid] = text.Field(entries[omittedJob:omittedEntrySize])
			}
		}
	}
	return jobs, nil
}
