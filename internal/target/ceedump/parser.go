package ceedump

import (
	"cmp"

	"corestack/internal/arch"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// parser goes through a text's sections in order, and collects what their readers find. It joins nothing.
type parser struct {
	dump   report.Dump
	budget budget

	// incidents has the CEEDUMPs. The last is the one being read, so there is always one, though it may be empty.
	incidents []*incident
	// enclave is the name of the enclave whose threads are being read.
	enclave string

	// messages and symptomDumps are the accounts that stand outside a CEEDUMP.
	messages     []*condition
	symptomDumps []*symptomAccount
	// readIDs has the position in the text of each message id that is part of an account.
	readIDs map[int]bool

	has64BitAddress bool
	has31BitAddress bool

	// These say what was found damaged. Each leads to a warning.
	hasCutRows     bool
	hasCutLocation bool
	// unread describes each failure that a reader saw and could not read.
	unread []string
}

func newParser() *parser {
	return &parser{
		dump:      report.Dump{Format: report.ZOSText, OS: arch.ZOS},
		incidents: []*incident{{}},
		readIDs:   map[int]bool{},
	}
}

// shortSectionSize bounds what is read of a section that is not a table. A section has no
// mark at its end, so it runs on into whatever else the file holds.
const shortSectionSize = 16 << 10

func (p *parser) readSections(text string) {
	sections, reachedLimit := splitSections(text)
	if reachedLimit {
		p.budget.isExceeded = true
	}
	for _, s := range sections {
		p.readSection(s)
	}
	p.noteUnreadSections(sections)
	p.noteCutReports()
}

func (p *parser) readSection(s section) {
	switch s.kind {
	case preamble:
		p.readLooseRows(lastBytes(s.text, shortSectionSize))
	case firstPage:
		p.readFirstPageMarker(s.text)
	case reportStart:
		p.readReportStart()
	case reportEnd:
		p.readReportEnd()
	case enclaveStart:
		p.readEnclaveStart(firstBytes(s.text, shortSectionSize))
	case threadStart:
		p.readThreadStart(firstBytes(s.text, shortSectionSize))
	case entryTable:
		p.readEntryTable(p.budget.allowTable(s))
	case addressTable:
		p.readAddressTable(s.text)
	case pathTable:
		p.readPathTable(p.budget.allowTable(s))
	case singleTable:
		p.readSingleTable(p.budget.allowTable(s))
	case conditionBlock, locationLine, symptomDump:
		p.readAccount(s)
	}
}

// readAccount reads a section that tells of one failure.
func (p *parser) readAccount(s section) {
	if !p.budget.allowAccount() {
		return
	}
	text := firstBytes(s.text, shortSectionSize)
	switch s.kind {
	case conditionBlock:
		p.readConditionBlock(text, s.start)
	case locationLine:
		p.readMessage(s.previous, text, s.start)
		p.readLooseRows(text)
	case symptomDump:
		p.readSymptomDump(text)
	}
}

// noteReadID records that a match's message id is part of an account. start is the position of the text that was searched.
func (p *parser) noteReadID(message match, start int) {
	if message.found() {
		p.readIDs[start+message.groupStart("id")] = true
	}
}

func (p *parser) currentIncident() *incident {
	return p.incidents[len(p.incidents)-1]
}

func (p *parser) startIncident() {
	p.incidents = append(p.incidents, &incident{})
	p.enclave = ""
}

// currentThread returns the thread being read. It starts one if the incident has none, as when a paste lacks the thread's heading.
func (p *parser) currentThread() *thread {
	threads := p.currentIncident().threads
	if len(threads) == 0 {
		return p.startThread("")
	}
	return threads[len(threads)-1]
}

// startThread takes an empty id if the text gives none.
func (p *parser) startThread(id report.ThreadID) *thread {
	t := &thread{id: cmp.Or(id, unnamedThreadID), enclave: p.enclave}
	p.currentIncident().addThread(t)
	return t
}

// noteAddressWidth learns the addressing mode from an address as it is printed.
func (p *parser) noteAddressWidth(address string) {
	switch {
	case len(address) > digits31Bit:
		p.has64BitAddress = true
	case len(address) == digits31Bit:
		p.has31BitAddress = true
	}
}

// noteAddressingMode learns the addressing mode from a PSW.
func (p *parser) noteAddressingMode(mode mvs.Mode) {
	if mode == mvs.Mode64 {
		p.has64BitAddress = true
	} else {
		p.has31BitAddress = true
	}
}
