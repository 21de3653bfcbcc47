package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// The workloads in this file are z/OS texts, made from the tests' CEEDUMP.

// bigCEEDUMP pads one CEEDUMP with rows of storage, to a size in MB.
var bigCEEDUMP = fromCEEDUMP("ceedump", func(out io.Writer, ceedump string, megabytes int) {
	const endMessage, firstAddress, rowBytes, blockBytes = " CEE3846I", 0x3000_0000, 32, 1 << 20
	random := rand.New(rand.NewPCG(1, 2))
	body, end, _ := strings.Cut(ceedump, endMessage)
	written, _ := io.WriteString(out, body)
	for offset := 0; written < megabytes*1_000_000; offset += rowBytes {
		row := fmt.Appendf(nil, "       +%06X %08X ", offset%blockBytes, firstAddress+offset)
		for range rowBytes / 4 {
			row = fmt.Appendf(row, " %08X", random.Uint32())
		}
		length, _ := fmt.Fprintf(out, "%s  |%s|\n", row, strings.Repeat(".", rowBytes))
		written += length
	}
	_, _ = io.WriteString(out, endMessage+end)
})

// ceedumpLog has many CEEDUMPs, each from a job of its own and at a statement of its own.
var ceedumpLog = fromCEEDUMP("ceedump-log", func(out io.Writer, ceedump string, count int) {
	for i := range count {
		varied := strings.NewReplacer("JOB04711", fmt.Sprintf("JOB%05d", i), " 214 ", fmt.Sprintf(" %d ", 100+i%900))
		_, _ = varied.WriteString(out, ceedump)
	}
})

// fromCEEDUMP returns a workload whose file is dump.txt. The writer keeps its first error, so write need not look at any.
func fromCEEDUMP(name string, write func(out io.Writer, ceedump string, count int)) workload {
	return workload{name: name, build: func(s site) error {
		ceedump, err := os.ReadFile(filepath.Join(s.sources, "ceedump", "threads.txt"))
		if err != nil {
			return err
		}
		file, err := os.Create(filepath.Join(s.dir, "dump.txt"))
		if err != nil {
			return err
		}
		out := bufio.NewWriter(file)
		write(out, string(ceedump), s.count)
		return errors.Join(out.Flush(), file.Close())
	}}
}
