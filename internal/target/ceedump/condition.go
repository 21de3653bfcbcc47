package ceedump

import (
	"cmp"
	"strconv"
	"strings"

	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// condition is a fault, as a condition block, a message or a symptom dump tells of it.
type condition struct {
	id, message string
	abend       mvs.Abend
	// frame is where it happened; nil if the text does not say.
	frame *frame
}

func (p *parser) newCondition(id, message string) *condition {
	c := &condition{id: id, message: message}
	if issued := p.find(`abend ([SU][0-9A-F]{3,4}) R=(\w+)`, message); issued[0] != "" {
		c.abend = mvs.ParseAbend(issued[0], issued[1])
	} else if code := p.find(`Completion Code=\s*([0-9A-F]{3})\b`, message)[0]; code != "" {
		c.abend = mvs.ParseAbend("S"+code, "")
	}
	p.codes.addID(id)
	p.codes.addAbend(c.abend)
	return c
}

func (p *parser) readCondition(text string) {
	const stated = ` Condition:\s*(` + messageID + `)(.*?)(?:Original Condition:|Location:|Machine State:|$)`
	message := p.find(`Current`+stated, text)
	original := p.find(`Original`+stated, text)
	p.codes.addID(message[0])
	p.codes.addID(original[0])
	if original[0] != "" && (message[0] == "" || message[0] == le.Unhandled) {
		message = original
	}
	c := p.newCondition(message[0], firstSentence(message[1]))
	where := p.find(`Program Unit:(.*?)Entry:(.*?)Statement:(.*?)Offset:\s*(`+signedOffset+`)`, text)
	if c.id == "" && where[3] == "" {
		return
	}
	c.frame = newFrame(where[1])
	c.frame.CompileUnit, c.frame.Statement, c.frame.Offset = knownOrEmpty(where[0]), knownOrEmpty(where[2]), parseOffset(where[3])
	dsa := p.find(`\(DSA address (`+hexAddress+`)\)`, text)[0]
	p.noteAddressWidth(dsa)
	c.frame.DSA, c.frame.CIB = parseAddress(dsa), addressOrZero(p.find(`CIB Address:\s*(`+hexAddress+`)`, text)[0])
	if psw := p.find(`PSW\.+ (`+hexAddress+`) (`+hexAddress+`)`, text); psw[0] != "" {
		c.frame.PC = new(report.Address(parsePSW(psw[0] + psw[1]).Address))
	}
	if code := parseAddress(p.find(`Interruption Code\.+ ([0-9A-F]{4})\b`, text)[0]); code != nil {
		if check := (mvs.Interruption{Code: uint64(*code)}).Abend(); check.Occurred() && check.System == c.abend.System {
			c.abend = check
		}
	}
	t := p.currentThread()
	t.conditions = append(t.conditions, c)
}

// firstSentence cuts off whatever follows a message that is the last thing in a paste.
func firstSentence(message string) string {
	const maxMessage = 500
	if end := strings.LastIndex(message[:min(len(message), maxMessage)], "."); len(message) > maxMessage && end > 0 {
		return message[:end+1]
	}
	return strings.ToValidUTF8(message[:min(len(message), maxMessage)], "")
}

// readLocation reads the "From entry point" lines, and the message that they belong to.
func (p *parser) readLocation(s section) {
	const window = 1000
	where := p.find(`^From (?:compile unit (.*?) at )?entry point (.*?)(?: at statement (\S+))? at compile unit offset (`+signedOffset+`)`+
		`(?: at entry offset (`+signedOffset+`))?(?: at address (`+hexAddress+`))?`, s.text)
	if where[3] == "" {
		p.lostLocation = true
		p.unread = append(p.unread, "a message whose location is cut short")
		return
	}
	message := p.find(`^.*(`+messageID+`)(.*)$`, s.before[max(0, len(s.before)-window):])
	c := p.newCondition(message[0], firstSentence(message[1]))
	c.frame = newFrame(where[1])
	c.frame.CompileUnit, c.frame.Statement, c.frame.Offset = knownOrEmpty(where[0]), where[2], parseOffset(where[4])
	c.frame.unitOffset = parseOffset(where[3])
	if at := parseAddress(where[5]); at != nil {
		p.noteAddressWidth(where[5])
		c.frame.CallInstruction, c.frame.CompileUnitAddress = at, *at-report.Address(*parseOffset(where[3]))
		if c.frame.Offset != nil {
			c.frame.Entry = new(*at - report.Address(*c.frame.Offset))
		}
	} else {
		p.lostLocation = true
	}
	p.messages = append(p.messages, c)
}

// readSymptoms reads the symptom dump that the system writes to the job log.
func (p *parser) readSymptoms(text string) {
	text, _, _ = strings.Cut(text[:min(len(text), 4000)], "END OF SYMPTOM")
	code := p.find(`^([SU])\w+ COMPLETION CODE=(\w+)(?: REASON CODE=(\w+))?`, text)
	c := &condition{abend: mvs.ParseAbend(code[0]+code[1], code[2])}
	if !c.abend.Occurred() {
		return
	}
	p.codes.addAbend(c.abend)
	p.dump.ASID = cmp.Or(p.dump.ASID, addressOrZero(p.find(`ASID=([0-9A-F]{4})\b`, text)[0]))
	if psw := p.find(`PSW AT TIME OF ERROR ((?:[0-9A-F]{8}[\s_]*){4}|(?:[0-9A-F]{8}[\s_]*){2})(?:ILC (\d) INTC ([0-9A-F]+))?`, text); psw[0] != "" {
		state := mvs.State{PSW: parsePSW(psw[0])}
		state.Length, _ = strconv.ParseUint(psw[1], 10, 8)
		state.Code = uint64(addressOrZero(psw[2]))
		c.frame = newFrame("")
		c.frame.PC = new(report.Address(state.Address))
		if psw[1] != "" && (c.abend.IsProgramCheck() || state.IsAbendCall()) {
			c.frame.CallInstruction = new(report.Address(state.FailingInstruction()))
		}
		if module := p.find(`ACTIVE (?:LOAD )?MODULE ADDRESS=\w+ OFFSET=(\w+) NAME=(\S+)`, text); module[1] != "UNKNOWN" {
			c.frame.Module, c.frame.ModuleAddress = module[1], parseAddress(module[0])
		}
		p.wide, p.narrow = p.wide || state.Mode == mvs.Mode64, true
	}
	p.symptoms = append(p.symptoms, c)
}

// isAt reports whether a table's frame is where a condition happened.
func (c *condition) isAt(f *frame) bool {
	switch at := c.frame; {
	case at == nil:
		return false
	case at.DSA != nil && f.DSA != nil && *at.DSA != *f.DSA:
		return false
	case at.unitOffset != nil && f.unitOffset != nil && *at.unitOffset != *f.unitOffset:
		return false
	case at.Offset == nil || f.Offset == nil:
		return at.DSA != nil && f.DSA != nil || at.Symbol != "" && at.Symbol == f.Symbol
	default:
		// The message and the table cut a long name differently.
		a, b := strings.TrimSuffix(at.Symbol, "..."), strings.TrimSuffix(f.Symbol, "...")
		return *at.Offset == *f.Offset && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a))
	}
}

// contradicts reports whether two accounts cannot be of one failure. A language can give LE's condition an id of its own.
func (c *condition) contradicts(other *condition) bool {
	const facilityLength = 3
	if c.isVague() || other.isVague() || c.id == "" || other.id == "" {
		return false
	}
	return c.id != other.id && strings.EqualFold(c.id[:facilityLength], other.id[:facilityLength])
}

// isVague reports whether an account says no more than that something failed.
func (c *condition) isVague() bool {
	return !c.abend.Occurred() && (c.id == "" || c.id == le.Unhandled)
}
