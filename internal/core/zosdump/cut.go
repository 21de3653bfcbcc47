package zosdump

import (
	"bytes"
	"io"
	"maps"
	"slices"

	"corestack/internal/report"
)

// cut returns a dump that gives the same report on one address space, and holds no storage of the others.
// It has the header and the pages that were read through that space's view, in the order of the original.
func (r *reader) cut(chosen *view, others []report.AddressSpace, original flaws) io.Reader {
	kept := map[location]bool{r.header.at: true}
	maps.Copy(kept, chosen.pagesRead)

	var records []io.Reader
	for _, p := range r.parts {
		records = append(records, r.wholeRecords(p, kept)...)
	}
	if r.index.isRedacted() {
		// The original lists the redacted storage of any job. The report needs only to know of it.
		records = append(records, bytes.NewReader(componentRecord(redactionName, nil)))
	}
	records = append(records, bytes.NewReader(omittedRecords(others, r.Text)))
	records = append(records, bytes.NewReader(original.record()))
	records = append(records, r.unfinishedRecord(kept))
	return io.MultiReader(records...)
}

// wholeRecords returns the kept records that lie in a part, except one that is cut short.
func (r *reader) wholeRecords(p *part, kept map[location]bool) []io.Reader {
	var numbers []uint64
	for at := range kept {
		if at.part == p && at.record < p.wholeCount() {
			numbers = append(numbers, at.record)
		}
	}
	var records []io.Reader
	for _, number := range sortedSet(numbers) {
		records = append(records, r.keptRecord(location{part: p, record: number}, recordSize))
	}
	return records
}

// keptRecord returns the first size bytes of a record. The header stays whole, since a title can look like a variable.
func (r *reader) keptRecord(at location, size uint64) io.Reader {
	stored := at.part.cache.Section(at.part.offset(at.record), size)
	if r.KeepsSecrets || at == r.header.at {
		return stored
	}
	return &blankedRecord{stored: stored, text: r.Text}
}

// unfinishedRecord returns the record that a truncated dump ends in, so that the cut is truncated too.
// One that is not kept may be another job's, so an empty record of the same length stands for it.
func (r *reader) unfinishedRecord(kept map[location]bool) io.Reader {
	for _, p := range slices.Backward(r.parts) {
		if p.leftover() <= p.descriptorSize {
			continue
		}
		size := p.leftover() - p.descriptorSize
		if kept[location{part: p, record: p.wholeCount()}] {
			return r.keptRecord(location{part: p, record: p.wholeCount()}, size)
		}
		return bytes.NewReader(emptyRecord()[:size])
	}
	return bytes.NewReader(nil)
}
