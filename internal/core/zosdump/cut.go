package zosdump

import (
	"io"
	"slices"

	"corestack/internal/format/mvs"
)

// cut returns a dump of the records that describe the whole, and those whose pages have been read.
func (x index) cut() io.Reader {
	var records []io.Reader
	for i, s := range x {
		kept := slices.Clone(s.marks)
		for _, p := range s.pages {
			if s.part.cache.WasRead(s.part.offset(uint64(p.record))+prefixSize, mvs.PageSize) {
				kept = append(kept, uint64(p.record))
			}
		}
		for _, record := range sortedSet(kept) {
			if s.part.offset(record)+recordSize <= s.part.Size {
				records = append(records, s.part.cache.Section(s.part.offset(record), recordSize))
			}
		}
		// What is cut off stays so.
		if rest := s.part.surplus(); i == len(x)-1 && rest > s.part.lead {
			records = append(records, s.part.cache.Section(s.part.Size-rest+s.part.lead, rest-s.part.lead))
		}
	}
	return io.MultiReader(records...)
}
