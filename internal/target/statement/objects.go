package statement

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"corestack/internal/format/cda"
	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/module/catalog"
	"corestack/internal/report"
	"corestack/internal/symbolize"
)

// inObject is where one program object has a text's frame.
type inObject struct {
	object   *object
	routine  *le.Routine
	addr     uint64
	position cda.Position
	proof    proof
}

// findInObjects serves a text, whose frames give a routine or a load module, and an offset in it.
func (f *Finder) findInObjects(s site, found *answer) {
	// A compile unit's name can stand in for the module's, which a message lacks and a traceback may cut.
	hasSourceName := strings.Contains(s.unit, ".")
	var fits []inObject
	var misfits []report.Warning
	for _, o := range f.objectsFor(s.module, hasSourceName) {
		f.comparisons++
		fit, conflict := o.locate(s)
		if conflict != "" && o.IsCalled(s.module) {
			misfits = append(misfits, report.MismatchedModule.Warn("%s is not used, since %s; put the build that ran under --search", o.Path, conflict))
		} else if conflict == "" && fit.routine != nil {
			fits = append(fits, fit)
		}
	}
	if len(fits) == 0 {
		for _, warning := range misfits {
			f.warn(warning)
		}
		return
	}
	best := slices.MaxFunc(fits, func(a, b inObject) int { return int(a.proof) - int(b.proof) })
	for _, other := range fits {
		agrees := other.position == best.position && other.routine.Name == best.routine.Name
		if other.proof == best.proof && !agrees {
			f.warn(report.MismatchedModule.Warn("%s and %s disagree, so neither is used; leave only the build that ran under --search", best.object.Path, other.object.Path))
			return
		}
	}
	f.addFromObject(s, best, found)
}

func (f *Finder) addFromObject(s site, fit inObject, found *answer) {
	found.position = fit.position
	if name := fit.routine.Name; s.routine == "" && name != "" {
		found.routine = &report.Frame{Symbol: name, Function: symbolize.ZOSFunctionName(name), Offset: new(report.Offset(fit.addr - fit.routine.Entry))}
	}
	if found.position.Line == 0 && found.routine == nil {
		return
	}
	found.explanation = fmt.Sprintf("; its place is from %s, which %v", fit.object.Path, fit.proof)
	if fit.proof == byName {
		found.isUnproved = true
		f.warn(report.UnverifiedModule.Warn("%s is matched by name alone; check that it is the build that ran", fit.object.Path))
	}
}

// locate finds a frame's routine and line. If the object is of another build, it says what shows that.
func (o *object) locate(s site) (fit inObject, conflict string) {
	fit.object = o
	switch {
	case s.routine != "" && s.routineOffset.isKnown:
		fit.routine = o.routineCalled(s)
		if fit.routine == nil {
			return fit, ""
		}
		fit.addr = fit.routine.Entry + s.routineOffset.value
		if fit.routine.CodeSize != 0 && !fit.routine.Covers(fit.addr) {
			return fit, fmt.Sprintf("its %s ends before the offset %#x", s.routine, s.routineOffset.value)
		}
	case s.routine == "" && s.moduleOffset.isKnown && o.IsCalled(s.module):
		if s.moduleOffset.value >= o.TextSize {
			return fit, fmt.Sprintf("it ends before the offset %#x", s.moduleOffset.value)
		}
		fit.addr = catalog.TextStart + s.moduleOffset.value
		fit.routine = o.code.Holding(fit.addr)
	}
	if fit.routine == nil {
		return fit, ""
	}
	if table := o.table(fit.routine.Unit); table != nil {
		fit.position = positionOf(s, table, fit.addr, fit.routine.Unit)
	}
	conflict = fit.compare(s)
	return fit, conflict
}

// compare sets the proof, or says what shows the object to be of another build.
func (fit *inObject) compare(s site) (conflict string) {
	if unit := fit.routine.Unit; unit != nil && !unit.Compiled.IsZero() && s.compiledOn != "" {
		if date := unit.Compiled.Format(time.DateOnly); date != s.compiledOn {
			return fmt.Sprintf("its %s was compiled on %s, and the code that ran on %s", fit.routine.Name, date, s.compiledOn)
		}
		fit.proof = byDate
	}
	if s.statement != 0 && fit.position.Line != 0 && s.statement != fit.position.Line {
		return fmt.Sprintf("it has line %d at the offset of statement %d", fit.position.Line, s.statement)
	}
	var loaded [4]byte
	if s.storage != nil && s.address.isKnown && s.storage.Read(loaded[:], s.address.value) == nil {
		if !fit.object.code.Storage().Holds(fit.addr, string(loaded[:])) {
			return "its code is not that in the dump"
		}
		fit.proof = byCode
	}
	return ""
}

// routineCalled returns the one routine that has a frame's name and is not of another compile unit, or nil.
func (o *object) routineCalled(s site) *le.Routine {
	if o.byName == nil {
		o.byName = map[string][]*le.Routine{}
		for page := uint64(catalog.TextStart); page < catalog.TextStart+o.TextSize; page += mvs.PageSize {
			for _, r := range o.code.InPage(page) {
				o.byName[r.Name] = append(o.byName[r.Name], r)
			}
		}
	}
	isOfOtherUnit := func(r *le.Routine) bool {
		if r.Unit == nil || r.Unit.Name == "" || !strings.Contains(s.unit, ".") {
			return !o.IsCalled(s.module)
		}
		return path.Base(r.Unit.Name) != path.Base(s.unit)
	}
	routines := slices.DeleteFunc(slices.Clone(o.byName[s.routine]), isOfOtherUnit)
	if len(routines) != 1 {
		return nil
	}
	return routines[0]
}
