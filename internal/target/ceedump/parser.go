package ceedump

import (
	"cmp"
	"strings"

	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// accounts are what the readers find, each kind in the text's order.
type accounts struct {
	// ceedumps always has one, though it may be empty. The last is the one being read.
	ceedumps []*incident
	// located has LE's messages that say where they were issued.
	located      []*condition
	symptomDumps []*symptomAccount
	notices      []*notice
}

// parser takes a text's lines, and hands its messages to their readers. It joins nothing.
type parser struct {
	accounts
	budget budget

	// lines wait to be cleaned and read.
	lines    []string
	prefixes *prefixRemover
	rows     rowReader
	// masked is given the text too, unless it is nil.
	masked *maskedText
	// position counts the messages so far.
	position int

	// firstHeading is what the first page heading says, whatever its page.
	firstHeading *origin
	// enclave is the name of the enclave whose threads are being read.
	enclave string
	// block is the condition block being read, and waiting a run-time message whose location may follow. Either may be nil.
	block   *block
	waiting *statedMessage
	// recentWarnings are the run-time messages that were just read, and that are no failures.
	recentWarnings []report.Message
	// listing is the SYSUDUMP or SYSABEND being read, or nil. listingPage is what the last heading of one says.
	listing     *listing
	listingPage origin
	// otherReport names a report that is known, and is not read.
	otherReport string

	has64BitAddress bool
	has31BitAddress bool

	// These say what was found damaged. Each leads to a warning.
	hasCutRows     bool
	hasCutLocation bool
}

func newParser() *parser {
	return &parser{accounts: accounts{ceedumps: []*incident{newCEEDUMP()}}, prefixes: newPrefixRemover()}
}

// addLine takes the next line of the text, and reports whether more are wanted.
func (p *parser) addLine(line string) bool {
	plain := plainLine(line)
	if plain == "" {
		return true
	}
	if p.rows.take(plain) {
		if mark, isNew := p.rows.startBatch(); isNew {
			p.lines = append(p.lines, mark)
			p.masked.markStorage()
		}
		return true
	}
	p.rows.endBatch()
	if !p.budget.allowLine() {
		return false
	}
	p.masked.addLine(line)
	p.lines = append(p.lines, plain)

	// No message runs past the end of a CEEDUMP, so a log of many is read in pieces, to save memory.
	const linesInPiece = 10_000
	if len(p.lines) >= linesInPiece && strings.Contains(plain, reportEndID) {
		p.readLines()
	}
	return true
}

// finish reads what is left, once all lines are added.
func (p *parser) finish() {
	p.rows.endBatch()
	p.readLines()
	p.endMessage()
	p.endBlock()
	if first := p.ceedumps[0]; !first.hasFirstPage && p.firstHeading != nil {
		first.origin = *p.firstHeading
	}
}

// readLines splits the lines that wait into messages, and reads each.
func (p *parser) readLines() {
	text := p.removePageHeadings(p.prefixes.cleanLines(p.lines))
	clear(p.lines)
	p.lines = p.lines[:0]

	// The text before the first heading is a message of no kind.
	current, start := &kind{}, 0
	var heading match
	for index, next := range headings().all(text) {
		p.readMessage(current, heading, text[start:next.start()])
		if !p.budget.allowMessage() {
			return
		}
		current = &kinds[index]
		heading = next
		start = next.start()
	}
	p.readMessage(current, heading, text[start:])
}

// shortMessageSize bounds what is read of a message that is not a table. A message has no
// mark at its end, so it runs on into whatever else the file holds.
const shortMessageSize = 16 << 10

func (p *parser) readMessage(k *kind, heading match, text string) {
	p.position++
	if !k.isLocation {
		p.endMessage()
	}
	if !k.staysInBlock {
		p.endBlock()
	}
	if k.read != nil {
		m := message{heading: heading, text: text}
		if !k.isTable {
			m.text = firstBytes(text, shortMessageSize)
		}
		m.body = m.text[heading.end()-heading.start():]
		k.read(p, m)
	}
	if !k.isTable {
		p.readLooseRows(text)
	}

	// A warning explains only a failure that follows it closely.
	continuesMessages := k.isLocation || p.waiting != nil
	if !continuesMessages || len(text) > maxMessageSpan {
		p.endMessage()
		p.recentWarnings = nil
	}
}

func (p *parser) currentIncident() *incident {
	return p.ceedumps[len(p.ceedumps)-1]
}

func (p *parser) startIncident() {
	p.ceedumps = append(p.ceedumps, newCEEDUMP())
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
	in := p.currentIncident()
	in.position = cmp.Or(in.position, p.position)
	in.addThread(t)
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
