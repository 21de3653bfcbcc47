package zosdump

import (
	"errors"
	"io"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/edsrzf/mmap-go"

	"corestack/internal/format/mvs"
)

// section is what the scan found in one run of a part's records.
type section struct {
	part *part
	pageTable
	// header is the first header record, or nil, and headerAt is where it lies.
	header   []byte
	headerAt location
	// omittedLists are the records in which a cut lists the address spaces that it omits.
	omittedLists []uint64
	// flawsAt is where a cut tells of the flaws of its original, if it does.
	flawsAt location
	// damaged counts the records that have no eyecatcher.
	damaged  int
	redacted bool
	err      error
}

// scan reads the records' prefixes, dividing them among several processors.
func (p *part) scan() index {
	const (
		maxWorkers     = 4
		minSectionSize = 4096 // records
	)
	count := p.prefixCount()
	workerCount := uint64(min(runtime.GOMAXPROCS(0), maxWorkers))
	sectionSize := max(count/workerCount+1, minSectionSize)

	var sections index
	var workers sync.WaitGroup
	for first := uint64(0); first < count; first += sectionSize {
		s := &section{part: p}
		sections = append(sections, s)
		limit := min(first+sectionSize, count)
		workers.Go(func() { s.scan(first, limit) })
	}
	workers.Wait()
	return sections
}

// scan adds the records from first up to limit. It maps the file a window at a time, which bounds the memory.
// A read for each prefix took three times as long.
func (s *section) scan(first, limit uint64) {
	const windowSize = 1024 // records

	// A file that shrinks while it is mapped causes a fault, which must not end the program.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			s.err = errors.New("it changed while it was being read")
		}
	}()
	s.pageTable = newPageTable(limit - first)
	for ; first < limit && s.err == nil; first += windowSize {
		s.scanWindow(first, min(first+windowSize, limit))
	}
}

func (s *section) scanWindow(first, limit uint64) {
	// A mapping must start at a multiple of this on Windows, and of a divisor of it elsewhere.
	const alignment = 64 << 10
	start := s.part.offset(first) &^ (alignment - 1)
	end := s.part.offset(limit-1) + prefixSize
	window, err := mmap.MapRegion(s.part.File.File, int(end-start), mmap.RDONLY, 0, int64(start))
	if err != nil {
		s.err = err
		return
	}
	for record := first; record < limit; record++ {
		within := s.part.offset(record) - start
		s.add(prefix(window[within:][:prefixSize]), record)
	}
	err = window.Unmap()
	if s.err == nil {
		s.err = err
	}
}

// add notes what one record holds.
func (s *section) add(p prefix, record uint64) {
	if !isRecord(p) {
		s.damaged++
		return
	}
	if p.isHeader() {
		s.readHeader(record)
		return
	}
	address := p.address()
	// A data space is no storage of an address space, though its name could pass for an owner.
	if address%mvs.PageSize != 0 || p.isDataSpace() {
		return
	}
	asid, hasASID := p.asid()
	switch {
	case hasASID && asid != 0:
		s.insert(page{address: address, record: uint32(record), owner: asid, rank: p.recordType().rank()})
	case p.isShared():
		s.insert(page{address: address, record: uint32(record), owner: shared})
	case p.hasName(redactionName):
		s.redacted = true
	case p.hasName(flawsName):
		s.flawsAt = location{part: s.part, record: record}
	case p.hasName(omittedName):
		s.omittedLists = append(s.omittedLists, record)
	}
}

// readHeader keeps the section's first header record. If that is cut short, zeros stand for the rest.
func (s *section) readHeader(record uint64) {
	if s.header != nil {
		return
	}
	s.headerAt = location{part: s.part, record: record}
	s.header = make([]byte, recordSize)
	_, err := s.part.ReadAt(s.header, int64(s.part.offset(record)))
	if !errors.Is(err, io.EOF) {
		s.err = err
	}
}
