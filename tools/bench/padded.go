package main

import (
	"bufio"
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"corestack/tools/fixture"
)

// The workloads in this file are larger than any that can be had for real here.

// manyMaps has as many real mappings as Linux allows by default. The rest are added to the core's list.
var manyMaps = workload{name: "manymaps", build: func(s site) error {
	wanted := s.count
	s.count = min(s.count, 60_000)
	if err := native("manymaps").build(s); err != nil || wanted == s.count {
		return err
	}
	return addSegments(filepath.Join(s.dir, "core"), wanted-s.count)
}}

// addSegments writes a longer list at the end of a core. The new ones lie below the program, and hold nothing.
func addSegments(path string, count int) error {
	const page, extendedNumbering = 4096, 0xffff
	core, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var header elf.Header64
	if _, err := binary.Decode(core, binary.LittleEndian, &header); err != nil {
		return err
	}
	added, listed := make([]elf.Prog64, count), core[header.Phoff:][:int(header.Phnum)*int(header.Phentsize)]
	for i := range added {
		added[i] = elf.Prog64{Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_R), Vaddr: 1<<32 + 2*page*uint64(i), Memsz: page}
	}
	counter := elf.Section64{Info: uint32(header.Phnum) + uint32(count)}
	header.Shoff, header.Shentsize, header.Shnum = uint64(len(core)), uint16(binary.Size(counter)), 1
	header.Phoff, header.Phnum = header.Shoff+uint64(header.Shentsize), extendedNumbering
	_, headerErr := binary.Encode(core, binary.LittleEndian, header)
	core, counterErr := binary.Append(core, binary.LittleEndian, counter)
	core, addedErr := binary.Append(core, binary.LittleEndian, added)
	return errors.Join(headerErr, counterErr, addedErr, os.WriteFile(path, append(core, listed...), 0o644))
}

// zosDump pads a test dump with heap pages to a size in MiB, with all its records in random order.
var zosDump = workload{name: "zos", build: func(s site) error {
	const asidAt, jobASIDAt, addressAt, heap = 0x0e, 0x1f8, 0x14, 0x60_0000_0000
	path := filepath.Join(s.dir, "dump")
	if err := s.shell(`gzip -dc "$src/../cores/zos/o2.gz" >dump`); err != nil {
		return err
	}
	dump, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	records := slices.Collect(slices.Chunk(dump, fixture.RecordSize))
	out, filler := bufio.NewWriterSize(file, 1<<20), bytes.Clone(records[1])
	copy(filler[asidAt:][:2], records[0][jobASIDAt:])
	for _, number := range rand.New(rand.NewPCG(1, 2)).Perm(s.count << 20 / fixture.RecordSize) {
		if number < len(records) {
			out.Write(records[number])
			continue
		}
		binary.BigEndian.PutUint64(filler[addressAt:], heap+4096*uint64(number))
		out.Write(filler)
	}
	return errors.Join(out.Flush(), file.Close())
}}
