package ceedump

import (
	"corestack/internal/arch"
	"corestack/internal/ebcdic"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
	"corestack/internal/role"
	"corestack/internal/target"
	"corestack/internal/target/zos"
)

// diagnose gives the frames their roles, and completes the crash if there is one. page is that of the program's data.
func (t *Traceback) diagnose(judge role.Judge, page *ebcdic.Table) target.Failure {
	zos.AssignRoles(&t.Thread, t.Fault)
	if t.Crash != nil {
		t.diagnoseCrash(judge, page)
	}
	failure := zos.NewFailure(t.Thread)
	failure.Crash = t.Crash
	failure.Job = t.Job
	failure.Occasion = t.Occasion
	failure.Doubt = t.Doubt
	failure.Code = t.storage
	return failure
}

func (t *Traceback) diagnoseCrash(judge role.Judge, page *ebcdic.Table) {
	crash := t.Crash
	frames := t.Thread.Frames
	if crash.Original == nil {
		// The text does not show the frame that failed, but those above LE's handler are known not to be it.
		for _, f := range frames[:t.Fault] {
			f.Role = report.Runtime
		}
	}
	zos.Diagnose(crash, frames, judge, nil, nil)

	// Code that has no frame of its own also leaves an address outside the routine that LE names.
	fault, _ := crash.First()
	mayBeInCode := crash.Kind == report.BadCall && !t.hasTable && *frames[0].PC >= mvs.PSASize
	if mayBeInCode && fault.Code == "S0C4" {
		crash.Kind = report.BadAccess
	}

	if t.programCheck != nil {
		// The kind is in the signature, which must not depend on whether the text prints the registers and storage.
		kind := crash.Kind
		zos.Diagnose(crash, frames, judge, &mvs.Storage{Reader: notingReader{t.storage}, Text: page}, t.programCheck)
		crash.Kind = kind
	}
}

// addRegisters gives the thread those of its first frame, and the original fault its own if that lies deeper.
func (t *Traceback) addRegisters() {
	if t.Fault == 0 && t.faultRegisters != nil {
		t.Thread.Registers = t.faultRegisters.list()
		return
	}
	t.Thread.Registers = t.newestRegisters.list()
	if t.Crash != nil && t.Crash.Original != nil {
		t.Crash.Original.Registers = t.faultRegisters.list()
	}
}

// list returns the registers that are known. The state may be nil.
func (s *machineState) list() report.Registers {
	if s == nil {
		return nil
	}
	return target.Registers(arch.Named("psw", "r0-15"), &arch.Context{PC: s.Address, Regs: s.Regs}, s.hasPSW)
}
