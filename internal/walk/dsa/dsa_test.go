package dsa_test

import (
	"fmt"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/ebcdic"
	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/memory"
	"corestack/internal/walk/dsa"
	"corestack/tools/fixture"
)

// space is storage in which a page exists once something is put in it.
type space struct {
	t     *testing.T
	pages map[uint64][]byte
}

func newSpace(t *testing.T) *space { return &space{t: t, pages: map[uint64][]byte{}} }

func (s *space) Read(p []byte, addr uint64) error {
	for i := range p {
		page := s.pages[(addr+uint64(i))/mvs.PageSize]
		if page == nil {
			return memory.ErrNotDumped
		}
		p[i] = page[(addr+uint64(i))%mvs.PageSize]
	}
	return nil
}

func (s *space) put(addr uint64, hex string) {
	for _, b := range fixture.Hex(s.t, hex) {
		if s.pages[addr/mvs.PageSize] == nil {
			s.pages[addr/mvs.PageSize] = make([]byte, mvs.PageSize)
		}
		s.pages[addr/mvs.PageSize][addr%mvs.PageSize] = b
		addr++
	}
}

// The routines lie 0x100 apart, and call at +0x40.
const (
	outer, middle, inner = 0x20010, 0x20110, 0x20210
	exit                 = 0xf50050
)

// plain puts an assembler routine, which sets R13 at +0x14 and calls with BALR.
func (s *space) plain(entry uint64, name string) {
	s.put(entry, fmt.Sprintf("47f0f00c 06 %x 00 90ecd00c 50d02004 18d2", ebcdic.Eyecatcher(fmt.Sprintf("%-6s", name))))
	s.put(entry+0x40, "05ef 1211")
	s.put(exit, "0a03")
}

// xplink puts a 64-bit routine with a frame of 0x100 bytes, which calls with BASR.
func (s *space) xplink(entry uint64, name string) {
	s.put(entry-16, "00c300c500c500f1 00000090 00000100 eb6747100024 a74bff00 1211")
	s.put(entry+0x40, "0d76 0700 e37048180004 41404100 b9040031 47f07002")
	s.put(entry+0x80, fmt.Sprintf("02ce0300 00000000 80800001 00000503 00000080 %04x %x", len(name), ebcdic.Eyecatcher(name)))
}

type regs map[arch.Reg]uint64

func state(mode mvs.Mode, pc uint64, values regs) *core.TaskState {
	s := &core.TaskState{State: mvs.State{PSW: mvs.PSW{Address: pc, Mode: mode}}}
	for reg := range arch.Reg(16) {
		s.Regs.Set(reg, values[reg])
	}
	return s
}

// expect compares a walk with frames written as NAME@PC, each marked ~ if derived, ? if guessed, and ... after a gap.
func (s *space) expect(what string, task core.Task, want string) {
	s.t.Helper()
	storage := &mvs.Storage{Reader: s, Text: ebcdic.Default.Table()}
	stack := dsa.New(&core.AddressSpace{Storage: storage}, le.NewCode(storage)).Walk(&task)
	var got []string
	for _, f := range stack.Frames {
		if f.MayFollowGap {
			got = append(got, "...")
		}
		name := ""
		if f.Routine != nil {
			name = f.Routine.Name
		}
		got = append(got, fmt.Sprintf("%s@%x%s", name, f.PC, map[string]string{"derived": "~", "guessed": "?"}[string(f.Trust)]))
	}
	if text := strings.Join(append(got, string(stack.Stop)), " "); text != want {
		s.t.Errorf("%s:\n got %s (%s)\nwant %s", what, text, stack.Detail, want)
	}
}

// The system's save area, and those of outer and middle.
const systemArea, outerArea, middleArea = 0x6000, 0x7000, 0x8000

func saveAreas(t *testing.T) *space {
	s := newSpace(t)
	s.plain(outer, "OUTER")
	s.plain(middle, "MIDDLE")
	s.plain(inner, "INNER")
	s.put(systemArea+0x0c, "80f50050 80020010")
	s.put(outerArea+4, "00006000 00000000 80020052 80020110")
	s.put(middleArea+4, "00007000")
	return s
}

func failedAt(mode mvs.Mode, pc uint64, values regs) core.Task {
	return core.Task{Failure: state(mode, pc, values)}
}

func TestSaveAreaFormats(t *testing.T) {
	const want = "MIDDLE@20130 OUTER@20052 outermost"
	task := failedAt(mvs.Mode31, middle+0x20, regs{13: middleArea})
	saveAreas(t).expect("72 bytes", task, want)

	for _, tag := range []string{"F5SA", "F8SA"} {
		s := saveAreas(t)
		s.put(middleArea+4, fmt.Sprintf("%x", ebcdic.Eyecatcher(tag)))
		s.put(middleArea+0x80, "00000000 00007000")
		s.expect(tag, task, want)
	}

	s := saveAreas(t)
	s.put(middleArea+4, "c6f1e2c1")
	s.put(outerArea+0x0c, "00000000 00000000")
	s.expect("F1SA with no linkage stack", task, "@20130 unreadable-memory")
	task.Stacked = []mvs.State{state(mvs.Mode31, outer+0x42, regs{13: outerArea, 15: middle}).State}
	s.expect("F1SA", task, want)
}

func TestProgramThatWasLinkedTo(t *testing.T) {
	s := saveAreas(t)
	s.put(outerArea+0x0c, "80f50050")
	s.put(outer+0x50, "0a06 1211")
	task := failedAt(mvs.Mode31, middle+0x20, regs{13: middleArea})
	s.expect("with no request block", task, "MIDDLE@20130 no-unwind-rule")
	task.States = []core.TaskState{*state(mvs.Mode31, outer+0x52, regs{13: outerArea})}
	s.expect("with one", task, "MIDDLE@20130 OUTER@20062 outermost")
}

func TestCodeThatDoesNotOwnR13(t *testing.T) {
	const callers = " MIDDLE@20152~ OUTER@20052~ outermost"
	s := saveAreas(t)
	s.expect("a wild call", failedAt(mvs.Mode31, 0x5550000, regs{13: middleArea, 14: 0x80020152, 15: 0x5550000}), "@5550000"+callers)
	s.expect("a wild call into another routine", failedAt(mvs.Mode31, inner+0x30, regs{13: middleArea, 14: 0x80020152, 15: inner + 0x30}), "@20240"+callers)
	s.expect("before the save", failedAt(mvs.Mode31, inner+0x0c, regs{13: middleArea, 14: 0x80020152, 15: inner}), "INNER@2021c"+callers)
	s.expect("a wild jump", failedAt(mvs.Mode31, 0x5550000, regs{13: middleArea}), "@5550000 ... OUTER@20052 outermost")
	s.put(middleArea+0x0c, "80020152 80020210")
	s.expect("after the save", failedAt(mvs.Mode31, inner+0x30, regs{13: middleArea}), "INNER@20240"+callers)
	s.put(middleArea+0x0c, "80020152 80020110")
	s.expect("a recursion's prolog", failedAt(mvs.Mode31, middle+0x10, regs{13: middleArea}), "MIDDLE@20120"+callers)
}

func TestAbendInASystemService(t *testing.T) {
	s := saveAreas(t)
	s.put(middle+0x50, "0a13")
	task := failedAt(mvs.Mode31, 0x1234000, regs{})
	task.States = []core.TaskState{*state(mvs.Mode31, middle+0x52, regs{13: middleArea})}
	s.expect("OPEN", task, "@1234000 ... MIDDLE@20162 OUTER@20052 outermost")
}

func TestOverwrittenReturnAddress(t *testing.T) {
	task := failedAt(mvs.Mode31, middle+0x20, regs{13: middleArea})
	s := saveAreas(t)
	s.put(outerArea+0x0c, "80020060")
	s.expect("to code after no call", task, "MIDDLE@20130 bad-frame")
	s.put(outerArea+4, "f0f0f0f0 f0f0f0f0 f0f0f0f0")
	s.expect("with digits", task, "MIDDLE@20130 @70f0f0f0? unreadable-memory")
}

// R4 in inner, whose callers' frames follow.
const sp = 0x5000100000

func xplinkStack(t *testing.T) *space {
	s := newSpace(t)
	s.xplink(outer, "CELQINIT")
	s.xplink(middle, "middle")
	s.xplink(inner, "inner")
	s.put(sp+0x810, "0000000000020210 0000000000020152")
	s.put(sp+0x910, "0000000000020110 0000000000020052")
	return s
}

func TestXPLINKStoppedAtEachInstruction(t *testing.T) {
	s := xplinkStack(t)
	for _, at := range []struct {
		offset, r4, r7 uint64
		mark           string
	}{
		{offset: 0, r4: sp + 0x100, r7: middle + 0x42, mark: "~"},
		{offset: 6, r4: sp + 0x100, r7: middle + 0x42, mark: "~"},
		{offset: 0x0a, r4: sp, r7: 1},
		{offset: 0x44, r4: sp, r7: inner + 0x42},
		{offset: 0x4a, r4: sp, r7: middle + 0x42},
		{offset: 0x4e, r4: sp + 0x100, r7: middle + 0x42, mark: "~"},
		{offset: 0x52, r4: sp + 0x100, r7: middle + 0x42, mark: "~"},
	} {
		s.expect(fmt.Sprintf("at +%#x", at.offset), failedAt(mvs.Mode64, inner+at.offset, regs{4: at.r4, 7: at.r7}),
			fmt.Sprintf("inner@%x middle@20152%s CELQINIT@20052%[2]s outermost", inner+at.offset, at.mark))
	}
}

func TestXPLINKWithoutTheUsualEvidence(t *testing.T) {
	s := xplinkStack(t)
	s.expect("a call to storage that is not mapped", failedAt(mvs.Mode64, 0x66660000, regs{4: sp, 6: 0x66660000, 7: inner + 0x42}),
		"@66660000 inner@20252~ middle@20152~ CELQINIT@20052~ outermost")

	saved := state(mvs.Mode64, 0, regs{4: sp})
	saved.Source = "lca"
	s.expect("only a stack pointer", core.Task{States: []core.TaskState{*saved}}, "inner@0 middle@20152~ CELQINIT@20052~ outermost")

	s.put(middle-8, "01000000")
	s.expect("a PPA1 that is not dumped", failedAt(mvs.Mode64, inner+0x0a, regs{4: sp}), "inner@2021a @20152 CELQINIT@20052~ outermost")
}

func TestAssemblerCalledFromXPLINK(t *testing.T) {
	s := xplinkStack(t)
	s.put(inner+0x40, "05ef 0706")
	s.plain(0x30010, "HELPER")
	s.put(0x9004, "c6f4e2c1")
	s.put(0x9080, "00000050001008a0")
	s.put(sp+0x8a0+8, "0000000000020252 0000000000030010")
	s.put(sp+0x8a0+0x38, "0000005000100000")
	s.expect("F4SA", failedAt(mvs.Mode64, 0x30030, regs{13: 0x9000}), "HELPER@30030 inner@20252 middle@20152 CELQINIT@20052 outermost")
}

func TestSavedR6ThatIsNotTheEntryPoint(t *testing.T) {
	s := xplinkStack(t)
	s.put(sp+0x910, fmt.Sprintf("%016x", inner))
	s.expect("with a marker", failedAt(mvs.Mode64, inner+0x0a, regs{4: sp}), "inner@2021a middle@20152 CELQINIT@20052 outermost")
	s.put(middle-8, "01000000")
	s.expect("with no PPA1", failedAt(mvs.Mode64, inner+0x0a, regs{4: sp}), "inner@2021a @20152 no-unwind-rule")
}
