package target

import (
	"strings"

	"corestack/internal/arch"
	"corestack/internal/report"
)

// SelectThreads returns the indexes of the threads that the options ask for. The crashed one is the first of ids.
func (o *Options) SelectThreads(ids []report.ThreadID) ([]int, error) {
	var selected []int
	for i, id := range ids {
		isNamed := o.Thread == "" || plainID(o.Thread) == plainID(id)
		if isNamed && (!o.Brief || i == 0) {
			selected = append(selected, i)
		}
	}
	if len(selected) > 0 {
		return selected, nil
	}
	const maxListed = 20
	var listed []string
	for _, id := range ids[:min(len(ids), maxListed)] {
		listed = append(listed, string(id))
	}
	if len(ids) > maxListed {
		listed = append(listed, "...")
	}
	return nil, report.Usage.Fail("the dump has no thread %s; its threads are %s", o.Thread, strings.Join(listed, ", "))
}

// plainID lets a TCB's address be typed as z/OS prints it.
func plainID(id report.ThreadID) string {
	return strings.TrimLeft(strings.TrimPrefix(strings.ToLower(string(id)), "0x"), "0")
}

// Registers lists those that are known, and then the pc.
func Registers(names arch.RegisterNames, context *arch.Context, hasPC bool) (list report.Registers) {
	for reg := range context.Regs.Known.All {
		if name := names.Of(reg); name != "" && name != names.PC {
			list = append(list, report.Register{Name: name, Value: report.Address(context.Regs.Value[reg])})
		}
	}
	if hasPC {
		list = append(list, report.Register{Name: names.PC, Value: report.Address(context.PC)})
	}
	return list
}
