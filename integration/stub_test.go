//go:build integration

package integration

import (
	"bufio"
	"debug/elf"
	"encoding/hex"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/memory"
)

// emulator is the order of the registers in a qemu-user stub's "g" reply.
type emulator struct {
	registers []arch.Reg
	// firstAt and pcAt are offsets in that reply.
	firstAt, pcAt int
	// others are the registers that "p" numbers from firstOther on.
	others     []arch.Reg
	firstOther int
}

var emulators = map[string]emulator{
	"sparc64": {registers: arch.Sequence(0, 31), pcAt: 32*8 + 64*4},
	"sparc":   {registers: arch.Sequence(0, 31), pcAt: 68 * 4},
	"s390x": {
		registers: arch.Sequence(0, 15), firstAt: 16, pcAt: 8,
		others: []arch.Reg{16, 20, 17, 21, 18, 22, 19, 23, 24, 28, 25, 29, 26, 30, 27, 31}, firstOther: 35,
	},
	"m68k":     {registers: arch.Sequence(0, 15), pcAt: 17 * 4},
	"x86-64":   {registers: []arch.Reg{0, 3, 2, 1, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}, pcAt: 16 * 8},
	"aarch64":  {registers: arch.Sequence(0, 31), pcAt: 32 * 8},
	"mips":     {registers: arch.Sequence(0, 31), pcAt: 37 * 4},
	"mipsel":   {registers: arch.Sequence(0, 31), pcAt: 37 * 4},
	"mips64":   {registers: arch.Sequence(0, 31), pcAt: 37 * 8},
	"mips64el": {registers: arch.Sequence(0, 31), pcAt: 37 * 8},
	"arm":      {registers: arch.Sequence(0, 14), pcAt: 15 * 4},
	"riscv64":  {registers: arch.Sequence(0, 31), pcAt: 32 * 8},
	"ppc64le":  {registers: arch.Sequence(0, 31), pcAt: 32 * 8, others: []arch.Reg{arch.SpecialLink}, firstOther: 67},
	"i386":     {registers: arch.Sequence(0, 8), pcAt: 8 * 4},
	"ppc64":    {registers: arch.Sequence(0, 31), pcAt: 32 * 8, others: []arch.Reg{arch.SpecialLink}, firstOther: 67},
}

// stub is a program under qemu-user's gdb stub, on a Unix socket.
type stub struct {
	target
	emulator
	pid  int
	conn *bufio.ReadWriter
	// windows holds SPARC's locals and ins by stack pointer. A kernel would have flushed them to the stack.
	windows map[uint64][]byte
}

func (t target) start(root, program string) *stub {
	s := &stub{target: t, emulator: emulators[t.Arch], windows: map[uint64][]byte{}}
	dir, err := os.MkdirTemp("", "stub") // a test's own directory is too long for a socket
	t.check(err)
	socket := filepath.Join(dir, "socket")
	qemu := exec.Command(t.Emulator, "-g", socket, filepath.Join(root, filepath.Base(t.Loader)), "--library-path", root, program)
	t.check(qemu.Start())
	t.Cleanup(func() { _, _, _ = qemu.Process.Kill(), qemu.Wait(), os.RemoveAll(dir) })
	conn, err := net.Dial("unix", socket)
	for deadline := time.Now().Add(time.Minute); err != nil && time.Now().Before(deadline); conn, err = net.Dial("unix", socket) {
		time.Sleep(10 * time.Millisecond)
	}
	t.check(err)
	s.pid, s.conn = qemu.Process.Pid, bufio.NewReadWriter(bufio.NewReader(conn), bufio.NewWriter(conn))
	s.ask("qXfer:features:read:target.xml:0,100") // without which it answers no "p"
	return s
}

func (s *stub) send(request string) {
	var sum byte
	for _, b := range []byte(request) {
		sum += b
	}
	_, err := fmt.Fprintf(s.conn, "+$%s#%02x", request, sum)
	s.check(err)
	s.check(s.conn.Flush())
}

func (s *stub) ask(request string) string {
	s.send(request)
	_, err := s.conn.ReadString('$')
	s.check(err)
	reply, err := s.conn.ReadString('#')
	s.check(err)
	_, err = s.conn.Discard(2)
	s.check(err)
	return reply[:len(reply)-1]
}

func (s *stub) bytes(request string) []byte {
	data, _ := hex.DecodeString(s.ask(request)) // an error reply gives too few
	return data
}

// context reads the registers, and notes the current register window.
func (s *stub) context() arch.Context {
	reply := s.bytes("g")
	context := arch.Context{PC: s.cpu.Word(reply[s.pcAt:], 0)}
	for i, reg := range s.registers {
		context.Regs.Set(reg, s.cpu.Word(reply[s.firstAt:], i))
	}
	if s.cpu.HasThumb() {
		context.Mode = s.armMode(reply)
	}
	if word := s.cpu.WordSize; s.cpu.Window != nil {
		s.windows[s.cpu.StackAddress(context.Regs.Value[s.cpu.SP])] = reply[16*word : 32*word]
	}
	return context
}

func (s *stub) addOthers(regs *arch.Regs) {
	for i, reg := range s.others {
		regs.Set(reg, s.cpu.Word(s.bytes(fmt.Sprintf("p%x", s.firstOther+i)), 0))
	}
}

// flushed is the program's memory with the live register windows in place.
type flushed struct {
	*stub
	live []memory.Block
}

func (s *stub) flush(regs *arch.Regs) []memory.Block {
	const savedFP = 14
	var live []memory.Block
	for sp := s.cpu.StackAddress(regs.Value[s.cpu.FP%arch.MaxRegs]); s.windows[sp] != nil; sp = s.cpu.StackAddress(s.cpu.Word(s.windows[sp], savedFP)) {
		live = append(live, memory.Block{Start: sp, Data: s.windows[sp]})
	}
	return live
}

func (f *flushed) Read(p []byte, addr uint64) error {
	const maxRequest = 1024
	for _, window := range f.live {
		if window.Read(p, addr) == nil {
			return nil
		}
	}
	for len(p) > 0 {
		size := min(len(p), maxRequest)
		if data := f.bytes(fmt.Sprintf("m%x,%x", addr, size)); len(data) < size || copy(p, data) == 0 {
			return memory.ErrUnmapped
		}
		p, addr = p[size:], addr+uint64(size)
	}
	return nil
}

// describe lists the guest's mappings, from those of qemu itself. They lie a constant above the guest's addresses.
func (s *stub) describe(program string, linkedAt uint64) *core.Dump {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", s.pid))
	s.check(err)
	dump := &core.Dump{OS: arch.Linux, Arch: s.cpu}
	var base uint64
	for line := range strings.Lines(string(text)) {
		if start, _, _ := strings.Cut(line, "-"); strings.HasSuffix(line, program+"\n") {
			base = s.hex(start) - linkedAt
			break
		}
	}
	for line := range strings.Lines(string(text)) {
		fields := strings.Fields(line)
		first, limit, _ := strings.Cut(fields[0], "-")
		m := core.Mapping{Start: s.hex(first) - base, End: s.hex(limit) - base, Permissions: elf.PF_X}
		if s.hex(first) < base || m.End > s.cpu.WordMask() {
			continue
		}
		if fields[1][1] == 'w' {
			m.Permissions = elf.PF_W
		}
		dump.Mappings = append(dump.Mappings, m)
		if path := fields[len(fields)-1]; filepath.Dir(path) == filepath.Dir(program) {
			dump.Files = append(dump.Files, core.FileMapping{Start: m.Start, End: m.End, Offset: s.hex(fields[2]), Path: "/" + filepath.Base(path)})
		}
	}
	return dump
}
