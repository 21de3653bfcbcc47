package zosdump

import (
	"corestack/internal/core"
	"corestack/internal/ebcdic"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// job is one address space, while its control blocks are read.
type job struct {
	// Storage reads through view.
	*mvs.Storage
	view     *view
	asid     owner
	tasks    []*core.Task
	warnings []report.Warning
}

func newJob(v *view, text *ebcdic.Table) *job {
	return &job{Storage: &mvs.Storage{Reader: v, Text: text}, view: v, asid: v.asid}
}

func (j *job) warn(w report.Warning) { j.warnings = append(j.warnings, w) }

// fromPSA reads a pointer in the PSA.
func (j *job) fromPSA(offset uint64) uint64 {
	// Pointer takes a block at address zero for a missing one, so the field stands for the block.
	return j.Pointer(offset, 0)
}

func (j *job) systemName() string {
	cvt := j.fromPSA(psaCVT)
	if cvt == 0 {
		return ""
	}
	return j.Name(cvt+cvtSystemName, nameSize)
}

// ascb returns the address space's ASCB, or zero. It tries the ASVT's entry, then the space that was running.
func (j *job) ascb() uint64 {
	var listed uint64
	asvt := j.Pointer(j.fromPSA(psaCVT), cvtASVT)
	if j.Is(asvt, asvtID, "ASVT") {
		listed = j.Pointer(asvt, asvtEntries+pointerSize*uint64(j.asid-1))
	}
	running := j.fromPSA(psaASCB)
	for _, ascb := range [...]uint64{listed, running} {
		if j.Is(ascb, ascbID, "ASCB") && j.Field(ascb, ascbASID, 2) == uint64(j.asid) {
			return ascb
		}
	}
	return 0
}

// name returns the job's name, or nothing if that is not dumped.
func (j *job) name() string {
	ascb := j.ascb()
	if name := j.Name(j.Pointer(ascb, ascbBatchName), nameSize); name != "" {
		return name
	}
	return j.Name(j.Pointer(ascb, ascbStartedName), nameSize)
}

func (j *job) describe() report.AddressSpace {
	return report.AddressSpace{ASID: report.Address(j.asid), Job: j.name()}
}
