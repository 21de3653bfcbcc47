package main

import (
	"bytes"
	"debug/elf"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"corestack/tools/fixture"
)

// A victim is a sound input, with the commands that read it.
type victim struct {
	*fixture.Victim
	// commands have an @ where the damaged file's path goes, or itsText.
	commands [][]string
}

// itsText stands for the contents of the damaged file, where the input is an argument.
const itsText = "<text>"

func newVictim(data []byte, commands ...[]string) victim {
	return victim{Victim: fixture.NewVictim(data), commands: commands}
}

// A trial is one command, and the file to give it.
type trial struct {
	command []string
	data    []byte
}

func (v victim) trial(choice int, data []byte) trial {
	return trial{command: v.commands[choice%len(v.commands)], data: data}
}

// prepare writes the file to path, and returns the command's arguments.
func (tr trial) prepare(t testing.TB, path string) []string {
	fixture.Write(t, tr.data, path)
	args := slices.Clone(tr.command)
	for i := range args {
		if rest, ok := strings.CutPrefix(args[i], "@"); ok {
			args[i] = filepath.Clean(path + rest)
		} else if args[i] == itsText {
			args[i] = strings.ReplaceAll(string(tr.data), "\x00", "") // no argument can hold one
		}
	}
	return args
}

// kindsOfVictim covers every kind of input that corestack reads, except those in kindsOfLiveVictim.
var kindsOfVictim = map[string]func(testing.TB) []victim{
	"core": cores, "program": programs, "debug-file": debugFiles, "code": machineCode, "package": packageFiles,
	"zos-dump": zosDumps, "text": texts, "job-output": jobOutputs, "listing": listings, "line-table": lineTables,
	"container": containers, "bundle": bundles, "saved-report": savedReports, "known-list": knownLists, "expression": expressions,
}

func readingDump(flags ...string) [][]string {
	with := func(args ...string) []string { return append(args, flags...) }
	return [][]string{
		with("bt", "@"), with("bt", "@", "--json", "--full", "--registers", "--explain"), with("bt", "@", "--full", "--registers", "--explain"),
		with("bt", "@", "--format", "celqtbck"), with("triage", "@", "--format", "html"), with("bundle", "@", "-o", "@.zip"), with("info", "@"), with("symbols", "@"),
		with("print", "@", "*order", "customer->id", "stacks", "*queue"),
		with("disassemble", "@"), with("triage", "@", "--format", "sarif"), with("symbolize", "@", "./orders(main+0x4) [0x1004]"),
		with("bt", "@", "--hang"),
	}
}

func matching(t testing.TB, pattern string) []string {
	t.Helper()
	found, err := filepath.Glob(fixture.Path(pattern))
	if err != nil || len(found) == 0 {
		t.Fatalf("%s matches nothing: %v", pattern, err)
	}
	return found
}

func cores(t testing.TB) (victims []victim) {
	for _, path := range matching(t, "*/*.core") {
		victims = append(victims, newVictim(fixture.Read(t, path), readingDump("-s", filepath.Dir(path))...))
	}
	for _, dir := range []string{"sparc", "sparc64", "i386", "x86-64"} {
		c := solarisCore(t, dir)
		old, current := solarisNotes(c, dir, nil)
		c.Notes = [][]byte{old, current}
		victims = append(victims, newVictim(c.Bytes(t), readingDump()...))
	}
	return victims
}

func readingProgram(t testing.TB, core string, flags ...string) [][]string {
	pc := "0x1000"
	if frames := backtrace(t, core).Threads[0].Frames; len(frames) > 0 && frames[0].ModuleAddress != nil {
		pc = frames[0].ModuleAddress.String()
	}
	bt := append([]string{"bt", core}, flags...)
	return [][]string{
		bt, append(slices.Clip(bt), "--full", "--explain"), append(slices.Clip(bt), "--full", "--json"), {"dwarf", "@", pc}, {"symbols", "@"},
		append([]string{"print", core, "*order", "*(struct order *)order", "stacks[1]", "(long)stacks"}, flags...),
		{"disassemble", "@", pc}, {"symbolize", "@", "0x1004 in main+0x4 from " + filepath.Base(strings.TrimSuffix(core, ".core"))},
	}
}

func programs(t testing.TB) (victims []victim) {
	for _, core := range matching(t, "*/*.core") {
		stem := strings.TrimSuffix(core, ".core")
		stripped, _ := filepath.Glob(stem + ".stripped") // most have none
		for _, path := range append(stripped, stem) {
			victims = append(victims, newVictim(fixture.Read(t, path), readingProgram(t, core, "-e", "@", "--allow-mismatch")...))
		}
	}
	return victims
}

func debugFiles(t testing.TB) (victims []victim) {
	for _, path := range matching(t, "*/*.debug") {
		core := copyOf(t, filepath.Base(filepath.Dir(path)), "cache.core", t.TempDir(), "core")
		exe := copyOf(t, filepath.Base(filepath.Dir(path)), "cache", filepath.Dir(core), "cache")
		victims = append(victims, newVictim(fixture.Read(t, path), readingProgram(t, core, "-e", exe, "-s", "@/..")...))
	}
	return victims
}

// sectionsOf returns where an ELF file has those of these sections that it has.
func sectionsOf(data []byte, names ...string) (spans []fixture.Span) {
	for _, section := range must(elf.NewFile(bytes.NewReader(data))).Sections {
		if slices.Contains(names, section.Name) {
			spans = append(spans, fixture.Span{Offset: int(section.Offset), Size: int(section.FileSize)})
		}
	}
	return spans
}

// machineCode damages only what the decoders read: the instructions, Arm's unwind tables and ppc64's descriptors.
func machineCode(t testing.TB) (victims []victim) {
	for _, path := range slices.Concat(matching(t, "*/chain"), matching(t, "*/slot"), matching(t, "arm/thumb"), matching(t, "arm/exidx"), matching(t, "ppc64/cache")) {
		program, core := fixture.Read(t, path), path+".core"
		with := func(args ...string) []string { return append(args, "-e", "@", "--allow-mismatch") }
		victims = append(victims, victim{
			Victim: fixture.NewVictimAt(program, sectionsOf(program, ".text", ".ARM.exidx", ".ARM.extab", ".opd", ".rela.dyn")...),
			commands: [][]string{
				with("bt", core, "--explain"), with("bt", core, "--json", "--hang"), with("disassemble", core), with("disassemble", core, "--json"),
				{"disassemble", "@", backtrace(t, core).Threads[0].Frames[1].ModuleAddress.String()},
			},
		})
	}
	return victims
}

// packageFiles has more forms without compression, whose checksums would hide what lies under them.
func packageFiles(t testing.TB) (victims []victim) {
	core, p, symbols := cachePackages(t)
	p.DebugIDs = symbols.DebugIDs
	p.Members = slices.Concat(p.Members, symbols.Members, []fixture.Member{{Name: "usr/bin/cache", Symlink: "../../srv/app/cache"}})
	forms := [][]byte{p.Deb(t), fixture.Zip(t, p.Members...), fixture.Gzip(t, fixture.Tar(t, p.Members...))}
	p.Compression = ".zst"
	forms = append(forms, p.RPM(t))
	p.Compression = ""
	forms = append(forms, p.Deb(t), p.RPM(t), fixture.Tar(t, p.Members...), fixture.Tar(t, fixture.Member{Name: "store.deb", Data: p.Deb(t)}))
	p.IsStripped, p.IsUnlisted = true, true
	forms = append(forms, p.RPM(t), p.Deb(t))

	with := func(args ...string) []string { return append(args, core, "--search", "@") }
	for _, data := range forms {
		victims = append(victims, newVictim(data,
			with("bt"), with("bt", "--json", "--full"), with("modules"), with("triage", "--format", "markdown"), with("bundle", "-o", "@.zip"), with("disassemble")))
	}
	return victims
}

func expressions(testing.TB) (victims []victim) {
	core := fixture.Path("sparc64", "orders.core")
	for _, text := range []string{"*order", "order->customer->discount", "((struct order *)order)[-1].customer[0]", "(unsigned long)&order[1].price"} {
		victims = append(victims, newVictim([]byte(text), []string{"print", core, "--", itsText}, []string{"print", core, "--json", "--", itsText}))
	}
	for _, text := range []string{"main+0x14", "./orders(close_day+0x4) [0x100204]", "#1 0x0000000000100204 in main+0x4 from orders", "sp+0x7ff"} {
		victims = append(victims, newVictim([]byte(text),
			[]string{"symbolize", core, "--json", "--", itsText}, []string{"disassemble", core, "--", itsText}, []string{"read", core, "--", itsText}))
	}
	return victims
}

func containers(t testing.TB) (victims []victim) {
	core, dump := fixture.Read(t, fixture.Path("m68k", "orders.core")), fixture.ZOS(t, "le31")
	add := func(data []byte) {
		victims = append(victims, newVictim(data, readingDump("-s", fixture.Path("m68k"))...))
	}
	for _, method := range []string{"gzip", "zstd", "xz", "lz4"} {
		add(compress(t, method, core))
	}
	add([]byte(apportReport(fixture.Gzip(t, core))))
	layout := fixture.Layout{Length: fixture.RecordSize}
	for _, version := range []byte{fixture.Pack, fixture.Spack} {
		add(fixture.Terse(version, layout, dump.Records))
	}
	add(fixture.XMIT(t, layout, dump.Records))
	add(inBlocks(dump.Records))
	return victims
}

func storedPath(name string) string { return fixture.Path("..", "stored", "v1", name) }

func bundles(t testing.TB) (victims []victim) {
	for _, path := range matching(t, "../stored/*/*.zip") {
		victims = append(victims, newVictim(fixture.Read(t, path), readingDump()...))
	}
	return victims
}

func savedReports(t testing.TB) (victims []victim) {
	commands := [][]string{{"triage", "@", "--json"}}
	for _, format := range []string{"text", "markdown", "junit", "html", "sarif"} {
		commands = append(commands, []string{"triage", "@", "--format", format})
	}
	for _, path := range matching(t, "../stored/*/*.json") {
		victims = append(victims, newVictim(fixture.Read(t, path), commands...))
	}
	return victims
}

func knownLists(t testing.TB) (victims []victim) {
	for _, path := range matching(t, "../stored/*/known.txt") {
		marking := []string{"triage", filepath.Join(filepath.Dir(path), "triage.json"), "--known", "@"}
		victims = append(victims, newVictim(fixture.Read(t, path), marking, append(slices.Clip(marking), "--write-known")))
	}
	return victims
}
