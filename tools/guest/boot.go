package guest

import (
	"bufio"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	bootTimeout = 3 * time.Minute
	// The SPARC machine hangs now and then.
	maxBoots = 4
)

var errHung = errors.New("the guest stopped or hung")

// Machine is one boot's worth of work.
type Machine struct {
	ABI ABI
	// Kernels holds CPU.xz, as testdata/guest/build-kernel writes it. Init is the path of init.c.
	Kernels, Init string
	// Root becomes the guest's file system; init and the list of programs are added to it.
	Root       string
	StackLimit int
}

// Crash runs each program, named by its path in the guest, and returns the core that the kernel wrote for it.
func (m Machine) Crash(programs []string) (cores [][]byte, err error) {
	scratch, err := os.MkdirTemp("", "guest")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if err := m.prepare(scratch, programs); err != nil {
		return nil, err
	}
	for range maxBoots {
		if cores, err = m.boot(scratch); !errors.Is(err, errHung) {
			break
		}
	}
	return cores, err
}

func (m Machine) prepare(scratch string, programs []string) error {
	// init is built for the kernel's own ABI.
	native := ABI{CPU: m.ABI.CPU}
	_, compileErr := native.Tool("", "gcc", "-O2", "-static", "-s", "-DSTACK_LIMIT="+strconv.Itoa(m.StackLimit), "-o", filepath.Join(m.Root, "init"), m.Init)
	if err := errors.Join(
		compileErr,
		os.MkdirAll(filepath.Join(m.Root, "proc"), 0o755),
		os.WriteFile(filepath.Join(m.Root, "jobs"), []byte(strings.Join(programs, "\n")), 0o644),
	); err != nil {
		return err
	}
	const pack = `xz -dc <"$1" >"$3/kernel" && cd "$2" && find . | cpio --quiet -o -H newc -R 0:0 >"$3/initramfs"`
	_, err := Command("", "sh", "-c", pack, "sh", filepath.Join(m.Kernels, cmp.Or(m.ABI.kernel, m.ABI.CPU)+".xz"), m.Root, scratch)
	return err
}

func (m Machine) boot(scratch string) ([][]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), bootTimeout)
	defer cancel()
	args := strings.Fields("qemu-system-" + m.ABI.machine +
		" -m 512 -nodefaults -nic none -display none -no-reboot -serial stdio -kernel kernel -initrd initramfs")
	qemu := exec.CommandContext(ctx, args[0], append(args[1:], "-append", "console="+m.ABI.console+" loglevel=1 panic=-1")...)
	qemu.Dir = scratch
	console, err := qemu.StdoutPipe()
	if err != nil {
		return nil, err
	}
	qemu.Stderr = qemu.Stdout
	if err := qemu.Start(); err != nil {
		return nil, err
	}
	cores, err := readCores(console)
	cancel()
	_ = qemu.Wait() // it never exits by itself, so it has been killed
	return cores, err
}

// readCores decodes the lines that init.c describes.
func readCores(console io.Reader) (cores [][]byte, err error) {
	var packed []byte
	var noise strings.Builder
	for lines := bufio.NewScanner(console); lines.Scan(); {
		switch word, rest, _ := strings.Cut(strings.TrimSpace(lines.Text()), " "); word {
		case "@data":
			if packed, err = base64.StdEncoding.AppendDecode(packed, []byte(rest)); err != nil {
				return nil, fmt.Errorf("%w: %w", errHung, err)
			}
		case "@core":
			core := unpackZeros(packed)
			if strconv.FormatUint(uint64(crc32.ChecksumIEEE(core)), 10) != rest {
				return nil, fmt.Errorf("%w: a core was damaged on its way out", errHung)
			}
			cores, packed = append(cores, core), nil
		case "@fail":
			return nil, fmt.Errorf("in the guest: %s\n%s", rest, &noise)
		case "@done":
			return cores, nil
		default:
			fmt.Fprintln(&noise, lines.Text())
		}
	}
	return nil, fmt.Errorf("%w; its output:\n%s", errHung, &noise)
}

func unpackZeros(packed []byte) (data []byte) {
	for i := 0; i < len(packed); i++ {
		if packed[i] != 0 {
			data = append(data, packed[i])
		} else if i++; i < len(packed) {
			data = append(data, make([]byte, packed[i])...)
		}
	}
	return data
}
