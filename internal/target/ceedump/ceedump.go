// Package ceedump reads what z/OS prints about a failure: a CEEDUMP, Language
// Environment's message with its location, and the system's symptom dump. A text
// has names but no memory, so it goes straight to a report.
package ceedump

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/ebcdic"
	"corestack/internal/report"
)

const (
	// MaxSize bounds a text, which is read whole.
	MaxSize = 256 << 20
	// maxAccounts bounds the conditions, messages and symptom dumps, each of which is compared with all the others.
	maxAccounts = 1000
)

// thread is one traceback, with the conditions that it shows, newest first.
type thread struct {
	id      report.ThreadID
	enclave string
	frames  []*frame
	// lastAddressed is the last frame in the second table.
	lastAddressed int
	conditions    []*condition
	// hasMessage says that a run-time message tells of its failure too.
	hasMessage bool
}

func (t *thread) lastNumber() int {
	if len(t.frames) == 0 {
		return 0
	}
	return t.frames[len(t.frames)-1].number
}

func (t *thread) nextNumber() int { return t.lastNumber() + 1 }

func (t *thread) frameNumbered(number int) *frame {
	if i, found := slices.BinarySearchFunc(t.frames, number, func(f *frame, n int) int { return f.number - n }); found {
		return t.frames[i]
	}
	return nil
}

func (t *thread) isEmpty() bool { return len(t.frames) == 0 && len(t.conditions) == 0 }

// incident is one CEEDUMP, or a failure that has none.
type incident struct {
	threads []*thread
	job     string
	// isHeaded says that its first page heading was seen, and announcesFailure that the title in that tells of one.
	isHeaded, announcesFailure bool
	// isStarted and isEnded say that LE's messages before and after it were seen. Old releases print neither.
	isStarted, isEnded bool
}

func (in *incident) isEmpty() bool {
	return !slices.ContainsFunc(in.threads, func(t *thread) bool { return !t.isEmpty() })
}

// isCut reports whether a CEEDUMP is known to lack its end.
func (in *incident) isCut() bool {
	lacksFailure := in.announcesFailure && !slices.ContainsFunc(in.threads, (*thread).failed)
	return !in.isEnded && (in.isStarted || lacksFailure)
}

// Text is what a file says.
type Text struct {
	Dump report.Dump
	// Tracebacks are in the text's order, but the first that failed leads.
	Tracebacks []Traceback
	Modules    []report.Module
	Warnings   []report.Warning
}

// Traceback is one thread, without its frames' roles.
type Traceback struct {
	Thread report.Thread
	// Crash is nil if the thread did not fail. It has only what the text states.
	Crash *report.Crash
	Job   string
	// Doubt says why the text does not show enough to tell this failure from another. It is empty if it does.
	Doubt string
}

type parser struct {
	*grammar
	dump               report.Dump
	incidents          []*incident
	messages, symptoms []*condition
	accounts           int
	budget             budget
	enclave            string
	// codes are those of the messages and abends that were read, and unread the signs of other failures.
	codes  readCodes
	unread []string
	// wide and narrow say that 64-bit and 31-bit addresses were seen.
	wide, narrow             bool
	hasCutRows, lostLocation bool
}

// ErrNoFailure is for a file that is none of the texts that are read.
var ErrNoFailure = report.NotADump.Fail("is not a core, a z/OS dump, or a CEEDUMP in UTF-8, EBCDIC or UTF-16 with a byte order mark; name the dump that the crash left")

// Read returns what a text says. recordLength is that of the file's fixed records, if
// known. An error continues a sentence that starts with the file's name.
func Read(data []byte, recordLength int, page *ebcdic.Table) (*Text, error) {
	whole, err := decode(data, recordLength, page)
	if err != nil {
		return nil, err
	}
	p := &parser{
		grammar: newGrammar(), dump: report.Dump{Format: report.ZOSText, OS: arch.ZOS}, incidents: []*incident{{}},
		codes: newReadCodes(),
	}
	cleaned, hasTooManyLines := cleanLines(whole)
	p.budget.isExceeded = hasTooManyLines
	text := p.removePageHeadings(cleaned)
	sections := p.sections(text)
	p.budget.isExceeded = p.budget.isExceeded || len(sections) > maxMatches
	for _, s := range sections {
		p.read(s)
	}
	if result := p.result(text); result != nil {
		return result, nil
	}
	if !certainSigns.occursIn(whole) {
		return nil, ErrNoFailure
	}
	if p.budget.isExceeded {
		return nil, report.OverLimit.Fail("shows a failure on z/OS only past the limit of %d lines and %d sections; cut it down to the report that matters", maxLines, maxMatches)
	}
	return nil, report.Damaged.Fail("has z/OS messages, but no whole traceback row, condition block, \"From entry point\" line or symptom dump; " +
		"save the text with those in it, and with no line cut short or broken inside a word")
}

// removePageHeadings takes the headings out, wherever they fell, and notes what they say.
func (p *parser) removePageHeadings(text string) string {
	var rest strings.Builder
	end := 0
	for i, heading := range p.pageHeading.find(text, maxMatches) {
		rest.WriteString(text[end:heading.start])
		end = heading.end
		if heading.groups[4] == "1" {
			// Older releases mark the start of a report in no other way.
			job := p.find(`Job name:\s*(\S+)`, heading.groups[5])[0]
			fmt.Fprintf(&rest, "%s <%s> <%s>", firstPage, job, p.find(`(unhandled condition)`, heading.groups[3])[0])
		}
		if i == 0 || heading.groups[4] == "1" {
			p.readPageHeading(heading.groups)
		}
	}
	return rest.String() + text[end:]
}

func (p *parser) readPageHeading(match []string) {
	d, ids := &p.dump, match[5]
	d.Release = cmp.Or(d.Release, match[1]+"."+match[2])
	d.Title = cmp.Or(d.Title, p.find(`^(.*?)\s*(?:\w{3} \w{3} \d+ \d+:\d\d:\d\d \d{4}|\d+/\d+/\d+ \d+:\d\d:\d\d(?: [AP]M)?)?\s*$`, match[3])[0])
	d.ASID = cmp.Or(d.ASID, addressOrZero(p.find(`ASID:\s*(\w+)`, ids)[0]))
	d.Job = cmp.Or(d.Job, p.find(`Job name:\s*(\S+)`, ids)[0])
	if d.PID == 0 {
		d.PID, _ = strconv.ParseUint(p.find(`PID:\s*(\d+)`, ids)[0], 10, 64)
	}
}

func (p *parser) read(s section) {
	// A short section runs on into whatever else the file holds.
	const maxShort = 16 << 10
	switch s.kind {
	case preamble:
		s.text = s.text[max(0, len(s.text)-maxShort):]
	case conditionInfo, location, symptoms:
		if p.accounts++; p.accounts > maxAccounts {
			return
		}
		fallthrough
	case enclave, threadStart:
		s.text = s.text[:min(len(s.text), maxShort)]
	case entryTable, pathTable, singleTable:
		s.text = p.budget.allow(s)
	}
	switch s.kind {
	case pageOne:
		heading := p.find(`^\S+ <(\S*)> <([^>]*)>`, s.text)
		in := p.startIncident(p.incident().isHeaded)
		in.isHeaded, in.job, in.announcesFailure = true, heading[0], heading[1] != ""
	case reportStart:
		p.startIncident(p.incident().isStarted).isStarted = true
	case reportEnd:
		p.incident().isEnded = true
		p.startIncident(true)
	case enclave:
		p.enclave = p.find(`enclave (\S+)`, s.text)[0]
	case threadStart:
		t := p.startThread(report.ThreadID(p.find(`thread ([0-9A-F]{16})\b`, s.text)[0]))
		if tcb := parseAddress(p.find(`TCB Address:\s*(`+hexAddress+`)`, s.text)[0]); tcb != nil {
			t.id = report.ThreadID(tcb.String())
		}
	case entryTable:
		p.readEntryTable(s.text)
	case addressTable:
		p.readAddressTable(s.text)
	case pathTable:
		p.readPathTable(s.text)
	case singleTable:
		p.readSingleTable(s.text)
	case conditionInfo:
		p.readCondition(s.text)
	case location:
		p.readLocation(s)
		p.readLooseRows(s.text)
	case preamble:
		p.readLooseRows(s.text)
	case symptoms:
		p.readSymptoms(s.text)
	}
}

// incident returns the one that the text is about.
func (p *parser) incident() *incident { return p.incidents[len(p.incidents)-1] }

// startIncident goes on with the last one if that has nothing in it yet, unless isOver says that it never will.
func (p *parser) startIncident(isOver bool) *incident {
	if isOver || !p.incident().isEmpty() {
		p.incidents = append(p.incidents, &incident{})
		p.enclave = ""
	}
	return p.incident()
}

// currentThread returns the one that the text is about.
func (p *parser) currentThread() *thread {
	if threads := p.incident().threads; len(threads) > 0 {
		return threads[len(threads)-1]
	}
	return p.startThread("")
}

func (p *parser) startThread(id report.ThreadID) *thread {
	t := &thread{id: cmp.Or(id, "1"), enclave: p.enclave}
	p.incident().threads = append(p.incident().threads, t)
	return t
}

func (p *parser) noteAddressWidth(address string) {
	p.wide, p.narrow = p.wide || len(address) > 8, p.narrow || len(address) == 8
}

func (p *parser) warnings(threads []*thread) []report.Warning {
	warnings := p.budget.warnings()
	var undecided []string
	for _, t := range threads {
		for _, f := range t.frames {
			if f.ambiguous != nil {
				undecided = append(undecided, fmt.Sprint(f.number))
			}
		}
	}
	if len(undecided) > 0 {
		warnings = append(warnings, report.AmbiguousText.Warn("the traceback's columns were lost, so the load module and program unit of DSA %s are left out; "+
			"save the text with its blanks, and with lines of 133 characters", strings.Join(undecided[:min(len(undecided), 20)], ", ")))
	}
	if p.hasCutRows {
		warnings = append(warnings, report.AmbiguousText.Warn("rows of the traceback are cut short or broken inside a word, so their last fields are missing or incomplete; save the text with lines of 133 characters"))
	}
	if p.accounts > maxAccounts {
		warnings = append(warnings, report.SeveralReports.Warn("only the first %d of %d conditions and messages were read; split the text", maxAccounts, p.accounts))
		p.unread = append(p.unread, "one past that limit")
	}
	if p.lostLocation {
		warnings = append(warnings, report.AmbiguousText.Warn("a \"From entry point\" message is cut short or broken inside a word; save the whole of it"))
	}
	if len(p.unread) > 0 {
		warnings = append(warnings, unreadWarning(strings.Join(p.unread[:min(len(p.unread), maxListed)], ", ")))
	}
	return warnings
}

// maxListed bounds the signs in a warning.
const maxListed = 20

func unreadWarning(what string) report.Warning {
	return report.UnreadFailure.Warn("the text shows a failure that could not be read (%s); save the whole of the job's output, with no line cut short", what)
}
