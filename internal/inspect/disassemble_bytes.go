package inspect

import (
	"encoding/hex"

	"corestack/internal/arch"
	"corestack/internal/report"
)

const (
	// maxInstructions are listed of one function.
	maxInstructions = 20_000
	// maxLeadIn bounds the code that is decoded only to find where the instructions start.
	maxLeadIn = 1 << 20
	// windowSize bytes are listed on each side of an address that is in no function.
	windowSize = 128
)

// window reaches back only on a CPU whose instructions are all of one length, since on others nothing shows where one starts.
func window(p program, at position, inThumb bool) (start, end uint64) {
	const fixedLength = 4
	cpu := p.cpuAt(at.inside)
	align := max(cpu.CodeAlignAt(arch.CodePointer(0, inThumb)), 1)
	start = at.inside - at.inside%align
	isReturnAddress := at.inside < at.pc && at.boundary == at.pc
	call, followsCall := cpu.CallBefore(arch.CodePointer(at.pc, inThumb), p.code)
	if isReturnAddress && followsCall {
		start = min(start, at.pc-call.Len)
	}
	for align == fixedLength && start >= align && at.inside-start < windowSize && len(p.code(start-align)) > 0 {
		start -= align
	}
	end = at.inside + 1
	for end != 0 && end-at.inside < windowSize && len(p.code(end)) > 0 {
		end++
	}
	return start, max(end, at.inside)
}

// decoder goes through a function's bytes in their order.
type decoder struct {
	program
	function
	// boundary is where an instruction is known to start. Data among the code could otherwise hide it.
	boundary uint64
	// pools has the constants that the instructions so far have loaded, and ifThen is as in arch.Mode.
	pools  arch.Pools
	ifThen uint8
}

// instructionsOf lists a function, or as much of it around an address as the limit allows.
func instructionsOf(p program, f function, around uint64, current position) (list []report.ListedInstruction, warnings []report.Warning) {
	d := &decoder{program: p, function: f, pools: arch.Pools{}}
	if current.frame != nil {
		d.boundary = current.boundary
	}
	addr := f.start
	if around-addr > maxLeadIn {
		addr = around - around%max(p.cpuAt(around).CodeAlign, 1)
	}
	// following counts the instructions from the address on. Those may take the place of earlier ones, up to half of the limit.
	following := 0
	for addr < f.end && (len(list) < maxInstructions || following < maxInstructions/2) {
		inst, size := d.next(addr)
		if size == 0 && addr < around {
			addr = around // the function's start is missing
			list = nil
			continue
		}
		if size == 0 {
			warnings = append(warnings, report.MissingCode.Warn("the listing ends early, since %v", p.missingCode(addr)))
			break
		}
		list = append(list, inst)
		if len(list) > maxInstructions {
			list = list[1:]
		}
		if addr >= around {
			following++
		}
		addr += size
	}
	lacksStart := len(list) > 0 && uint64(list[0].Address) != f.start
	isFull := len(list) == maxInstructions && addr < f.end
	if lacksStart || isFull {
		warnings = append(warnings, report.LimitReached.Warn(
			"only the part from %v to %#x is listed, of at most %d instructions; name an address for another part", list[0].Address, addr, maxInstructions))
	}
	return list, warnings
}

// next returns a size of zero if addr has no code.
func (d *decoder) next(addr uint64) (report.ListedInstruction, uint64) {
	cpu := d.cpuAt(addr)
	code := d.code(addr)
	if d.bounds != report.NoBounds {
		code = code[:min(uint64(len(code)), d.end-addr)]
	}
	if addr < d.boundary {
		code = code[:min(uint64(len(code)), d.boundary-addr)]
	}
	var spelling arch.Spelling
	isData := addr >= d.dataStart && addr < d.dataEnd && addr != d.boundary
	const halfword, word = 2, 4
	switch {
	case isData && len(code) > 0:
		unit := max(halfword, int(cpu.CodeAlign))
		spelling = cpu.SpellData(code[:min(len(code), unit)])
	case d.pools.Contains(addr) && addr != d.boundary && len(code) > 0:
		spelling = cpu.SpellData(code[:min(len(code), word)])
	default:
		spelling = cpu.Spell(code, addr, arch.Mode{InThumb: d.inThumb, IfThen: d.ifThen})
		d.noteData(cpu, code, addr)
	}
	d.ifThen = spelling.NextIfThen
	inst := report.ListedInstruction{Address: report.Address(addr), Bytes: hex.EncodeToString(code[:spelling.Len]), Text: spelling.Text, IsData: spelling.IsData}
	if spelling.HasTarget {
		inst.Target = new(report.Address(spelling.Target))
	}
	return inst, spelling.Len
}

// noteData is for data among the code, such as a constant that an instruction loads, or a switch's table that follows its jump.
func (d *decoder) noteData(cpu *arch.Arch, code []byte, addr uint64) {
	if cpu.Decode == nil || len(code) == 0 {
		return
	}
	inst, ok := cpu.Decode(code, arch.CodePointer(addr, d.inThumb))
	if !ok {
		return
	}
	d.pools.Add(&inst)
	if inst.TableSize == 0 {
		return
	}
	d.dataStart = addr + inst.Len
	if len(inst.Cases) == 0 {
		d.dataEnd = d.dataStart + inst.TableSize
		return
	}
	entrySize := inst.TableSize / uint64(len(inst.Cases))
	d.dataEnd = d.dataStart
	// The decoder can read past the table's end. A target outside the function shows that it did.
	for _, target := range inst.Cases {
		if !d.holds(target) {
			break
		}
		d.dataEnd += entrySize
	}
}
