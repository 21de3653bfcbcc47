package ceedump

import (
	"strings"
	"time"

	"corestack/internal/report"
)

// A SYSUDUMP or SYSABEND is a listing of a task's control blocks and storage. Its head says what a symptom dump does.

var (
	listingPageHeading = newKeywordPattern(`(?-i:JOB (?P<job>\S+) STEP (?:(?P<step>\S+) )?TIME (?P<time>\d{6}) DATE (?P<date>\d{5})\b)`, "JOB")
	listingCompletion  = newKeywordPattern(`(?-i:COMPLETION CODE (?P<type>SYSTEM|USER)\s*=\s*(?P<code>\w+))`, "COMPLETION")
	listingPSW         = newPattern(`PSW AT ENTRY TO ABEND ` + pswAndInterruption)
	listingRegisters   = newPattern(`REG(?:ISTER)?S AT ENTRY TO ABEND`)
	generalRegisters   = newPattern(`(?:GPR VALUES|REGS) 0-`)

	// An old listing does not name the module at the PSW. It lists each module's entry point, and the address of its list of extents.
	listedModule = newPattern(`NM (?P<name>\S+) EPA (?P<entry>` + hexWord + `) XL/MJ 0*(?P<extents>[0-9A-F]+)\b`)
	listedExtent = newPattern(`SZ \w+ NO 0*1 80(?P<length>[0-9A-F]{6}) (?P<start>` + hexWord + `)`)
)

// listing is one that is being read, page by page.
type listing struct {
	dump *symptomAccount
	// modules are by the address of their list of extents.
	modules map[report.Address]match
}

func (p *parser) readListingPage(m message) {
	page := origin{job: m.heading.group("job")}
	page.Step = m.heading.group("step")
	if when, err := time.Parse("06002 150405", m.heading.group("date")+" "+m.heading.group("time")); err == nil {
		page.setTime(when)
	}
	if page != p.listingPage {
		p.listing = nil
	}
	p.listingPage = page
	p.readListingText(m.body)
}

func (p *parser) readListingStart(m message) {
	code := m.heading.group("code")
	if strings.Trim(code, "0") == "" {
		return // The program asked for this listing, and went on.
	}
	dump := p.addSymptomDump(completionCode(m.heading.group("type"), code, symptomReasonCode.capture(m.body)))
	dump.origin = p.listingPage
	psw := listingPSW.find(m.body)
	if !p.readPSWLine(dump, psw) {
		return
	}
	dump.readModule(firstBytes(psw.rest(), maxMessageSpan))
	p.listing = &listing{dump: dump, modules: map[report.Address]match{}}
	p.readListingText(m.body)
}

// readListingText looks in one page for what the head of the listing lacks.
func (p *parser) readListingText(text string) {
	l := p.listing
	if l == nil {
		return
	}
	if title := listingRegisters.find(text); title.found() && l.dump.state.Regs.Known == 0 {
		// The floating-point and access registers come first.
		const maxLength = 3000
		registers := firstBytes(title.rest(), maxLength)
		if label := generalRegisters.find(registers); label.found() {
			l.dump.state.readRegisters("0-" + label.rest())
		}
	}
	if l.dump.module() != "" {
		return
	}
	for _, module := range listedModule.findAll(text) {
		l.modules[addressOrZero(module.group("extents"))] = module
	}
	for _, extent := range listedExtent.findAll(text) {
		l.takeExtent(extent)
	}
}

// takeExtent names the frame's module, if the PSW lies in the one extent that the module has.
func (l *listing) takeExtent(extent match) {
	before := strings.TrimRight(extent.text[:extent.start()], " ")
	list := before[strings.LastIndexAny(before, " \n")+1:]
	module, isListed := l.modules[addressOrZero(list)]
	start := addressOrZero(extent.group("start"))
	f := l.dump.frame
	holdsPC := *f.PC >= start && *f.PC-start < addressOrZero(extent.group("length"))
	if !isListed || !holdsPC {
		return
	}
	f.Module = module.group("name")
	f.ModuleAddress = new(*f.PC - start)
	f.Entry = parseAddress(module.group("entry"))
	if f.CallInstruction != nil {
		f.Offset = new(report.Offset(*f.CallInstruction - *f.Entry))
	}
}
