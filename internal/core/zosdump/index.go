package zosdump

import (
	"cmp"
	"encoding/binary"
	"errors"
	"hash/maphash"
	"io"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/edsrzf/mmap-go"

	"corestack/internal/ebcdic"
	"corestack/internal/format/mvs"
)

// owner is an ASID, or shared.
type owner uint16

const (
	// Common storage is filed under the master scheduler's ASID.
	common  owner = 1
	maxASID owner = 0x7fff
	shared  owner = 0xffff
)

// page is an entry of the index; a 4 GiB dump has a million.
type page struct {
	address uint64
	record  uint32
	owner   owner
	// secondary marks a record of a type other than virtual storage, such as a summary dump's copy.
	secondary bool
}

// section is the index of a run of records.
type section struct {
	part  *part
	pages []page
	// slots is a hash table of positions in pages, plus one. Sorting a million pages took a second.
	slots []uint32
	// low lists each address space's pages below 16 MiB, if any.
	low map[owner][]uint64
	// header is the first header record, if any.
	header   []byte
	headerAt location
	// omittedLists are the records in which a cut lists the address spaces that it omits.
	omittedLists []uint64
	damaged      int
	redacted     bool
	err          error
}

// slot returns where a page is, or would be, in the table.
func (s *section) slot(o owner, address uint64) *uint32 {
	at := maphash.Comparable(seed, address^uint64(o)<<48^uint64(o)) % uint64(len(s.slots))
	for s.slots[at] != 0 && (s.pages[s.slots[at]-1].address != address || s.pages[s.slots[at]-1].owner != o) {
		at = (at + 1) % uint64(len(s.slots))
	}
	return &s.slots[at]
}

var seed = maphash.MakeSeed()

// insert keeps the first copy of a page; a later one may have been taken after it changed.
func (s *section) insert(entry page) {
	switch slot := s.slot(entry.owner, entry.address); {
	case *slot == 0:
		s.pages = append(s.pages, entry)
		*slot = uint32(len(s.pages))
	case s.pages[*slot-1].secondary && !entry.secondary:
		s.pages[*slot-1] = entry
	}
	if low, known := s.low[entry.owner]; entry.address < 1<<24 {
		s.low[entry.owner] = append(low, entry.address)
	} else if !known {
		s.low[entry.owner] = nil
	}
}

// index reads the records' prefixes, on several processors.
func (p *part) index() []*section {
	const minSection, maxWorkers = 4096, 4
	count := (p.Size + recordSize - prefixSize) / (recordSize + p.lead) // those whose prefix is there
	each := max(count/uint64(min(runtime.GOMAXPROCS(0), maxWorkers))+1, minSection)
	var sections []*section
	var workers sync.WaitGroup
	for first := uint64(0); first < count; first += each {
		s := &section{part: p}
		sections = append(sections, s)
		workers.Go(func() { s.scan(first, min(first+each, count)) })
	}
	workers.Wait()
	return sections
}

// scan maps the file a window at a time, which bounds the memory. A read for each prefix took three times as long.
func (s *section) scan(first, limit uint64) {
	const windowRecords, alignment = 1024, 64 << 10
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			s.err = errors.New("it changed while it was being read")
		}
	}()
	s.pages, s.slots, s.low = make([]page, 0, limit-first), make([]uint32, 2*(limit-first)), map[owner][]uint64{}
	for ; first < limit && s.err == nil; first += windowRecords {
		last := min(first+windowRecords, limit) - 1
		start := s.part.offset(first) &^ (alignment - 1)
		window, err := mmap.MapRegion(s.part.File.File, int(s.part.offset(last)+prefixSize-start), mmap.RDONLY, 0, int64(start))
		if err != nil {
			s.err = err
			return
		}
		for record := first; record <= last; record++ {
			s.add(window[s.part.offset(record)-start:][:prefixSize], record)
		}
		s.err = cmp.Or(s.err, window.Unmap())
	}
}

func (s *section) add(prefix []byte, record uint64) {
	// The types "H" and "CV", and the start of the component name "IARHVSHR".
	const header, virtualStorage, sharedStorage = 0xc8, 0xc3e5, 0xc9c1d9c8
	if !isRecord(prefix) {
		s.damaged++
		return
	}
	entry := page{address: binary.BigEndian.Uint64(prefix[0x14:]), record: uint32(record)}
	if binary.BigEndian.Uint32(prefix) == dr1 {
		entry.address >>= 32
	}
	switch name := binary.BigEndian.Uint32(prefix[0x0c:]); {
	case prefix[4] == header:
		s.readHeader(record)
	case entry.address%mvs.PageSize != 0:
	case isDataSpace(prefix): // its name could pass for an owner
	case name == sharedStorage:
		entry.owner = shared
	case name <= uint32(maxASID):
		entry.owner, entry.secondary = owner(name), binary.BigEndian.Uint16(prefix[4:]) != virtualStorage
	case prefix[0x0c] == 0xc2 && !s.redacted && string(prefix[0x0c:0x14]) == ebcdic.Eyecatcher(redactionName):
		s.redacted = true
	case prefix[0x0c] == 0xc3 && string(prefix[0x0c:0x14]) == ebcdic.Eyecatcher(omittedName):
		s.omittedLists = append(s.omittedLists, record)
	}
	if entry.owner != 0 {
		s.insert(entry)
	}
}

func (s *section) readHeader(record uint64) {
	if s.header != nil {
		return
	}
	s.headerAt = location{part: s.part, record: record}
	s.header = make([]byte, recordSize)
	if _, err := s.part.ReadAt(s.header, int64(s.part.offset(record))); !errors.Is(err, io.EOF) {
		s.err = err
	}
}
