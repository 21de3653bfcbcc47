package main

import "strings"

// A row is one job, for corestack and for its peers.
type row struct {
	name      string
	workload  workload
	arguments string
	// input, if set, is the file in the workload that each tool gets on its standard input.
	input string
	peers []peer

	// count is the workload's size, in units. If growsFrom is set, that size and ten times it are compared.
	count, growsFrom int
	unit             string
	// maxSlowdown, if set, compares sizes 0 and count instead. The benchmark fails if the time grows more than that many times.
	maxSlowdown float64

	// A whole report has at least frames, and framesEach for each unit.
	frames, framesEach int
	lacksLines         bool
	// mayBePartial is for a core with a stack that corestack cannot prove to its end.
	mayBePartial bool
	// answer, if set, is what each tool must print in place of frames.
	answer string
}

func (r row) leastFrames(count int) int { return r.frames + r.framesEach*count }

type peer struct {
	name    string
	command []string
}

const (
	backtrace = "bt --raw --exe app core"
	euNames   = "eu-stack -e app --core core -n 0"
	euLines   = euNames + " -s -i -m"
)

var (
	euStack = peer{name: "eu-stack", command: strings.Fields(euLines)}
	gdb     = peer{name: "gdb", command: gdbCommand("gdb")}
	foreign = []peer{euStack, {name: "gdb", command: gdbCommand("gdb-multiarch")}}
)

func gdbCommand(program string) []string {
	return []string{program, "-nx", "-batch", "app", "core", "-ex", "thread apply all bt -frame-arguments none"}
}

func shell(name, script string) []peer {
	return []peer{{name: name, command: []string{"sh", "-c", script}}}
}

var rows = []row{
	{name: "small", workload: native("small"), arguments: backtrace, peers: []peer{euStack}, frames: 11},
	{
		name: "small-names", workload: native("small"), arguments: backtrace + " --no-lines",
		peers: []peer{{name: "eu-stack", command: strings.Fields(euNames)}}, frames: 9, lacksLines: true,
	},
	{name: "bigheap", workload: native("bigheap"), arguments: backtrace, peers: []peer{euStack}, count: 4, growsFrom: 4, unit: "GiB", frames: 5},
	{name: "manymaps", workload: manyMaps, arguments: backtrace, peers: []peer{euStack}, count: 60_000, growsFrom: 60_000, unit: "mappings", frames: 5},
	{name: "threads", workload: native("threads"), arguments: backtrace, peers: []peer{gdb}, count: 2000, growsFrom: 2000, unit: "threads", framesEach: 33},
	{name: "goroutines", workload: goroutines, arguments: backtrace, count: 100_000, growsFrom: 10_000, unit: "goroutines", framesEach: 5},
	{name: "deep", workload: native("deep"), arguments: backtrace, peers: []peer{gdb}, count: 100_000, growsFrom: 100_000, unit: "frames", framesEach: 1},
	{name: "bigdwarf", workload: bigDWARF("none"), arguments: backtrace, peers: []peer{euStack}, count: 256, growsFrom: 256, unit: "units", frames: 100},
	{name: "bigdwarf-zlib", workload: bigDWARF("zlib"), arguments: backtrace, peers: []peer{euStack}, count: 256, growsFrom: 256, unit: "units", frames: 100},
	{
		name: "print", workload: bigDWARF("none"), arguments: "print --exe app core hop", count: 256, growsFrom: 256, unit: "units", answer: " = 8\n",
		peers: []peer{{name: "gdb", command: []string{"gdb", "-nx", "-batch", "app", "core", "-ex", "print hop"}}},
	},
	{
		name: "full", workload: native("threads"), arguments: backtrace + " --full", count: 2000, growsFrom: 2000, unit: "threads", framesEach: 33,
	},
	{
		name: "symbolize", workload: addresses, arguments: "symbolize --json app", input: "addresses",
		count: 1_000_000, growsFrom: 100_000, unit: "addresses", answer: "malloc.c",
	},
	{name: "python", workload: python, arguments: backtrace, peers: []peer{euStack}, frames: 15, lacksLines: true},
	{name: "node", workload: node, arguments: backtrace, peers: []peer{euStack}, frames: 80, lacksLines: true},
	{name: "clang", workload: clang, arguments: backtrace, peers: []peer{euStack}, frames: 17, lacksLines: true},
	{name: "java", workload: java, arguments: backtrace, peers: []peer{euStack}, frames: 200, lacksLines: true, mayBePartial: true},
	smallOn("sparc64"), smallOn("s390x"), smallOn("m68k"),
	deepOn("sparc64"), deepOn("s390x"), deepOn("m68k"),
	{
		name: "zstd", workload: zstdCore, arguments: backtrace + ".zst", count: 4, frames: 5,
		peers: shell("zstd, eu-stack", "zstd -qd core.zst && "+euLines+"; rm core"),
	},
	{name: "zos", workload: zosDump, arguments: "bt --raw dump", count: 4100, growsFrom: 410, unit: "MiB", frames: 3, lacksLines: true},
	{name: "ceedump", workload: bigCEEDUMP, arguments: "bt dump.txt", count: 110, growsFrom: 11, unit: "MB", frames: 7, lacksLines: true},
	{name: "ceedump-log", workload: ceedumpLog, arguments: "bt dump.txt", count: 10_000, growsFrom: 1000, unit: "CEEDUMPs", framesEach: 7, lacksLines: true},
	{
		name: "triage", workload: batch, arguments: "triage cores", count: 100, growsFrom: 100, unit: "cores", frames: 11,
		peers: shell("eu-stack on each", `for core in cores/*; do eu-stack -e "app-${core##*-}" --core "$core" -n 0 -s -i -m; done`),
	},
	{name: "build-log", workload: buildLog, arguments: "triage cores", count: 100, growsFrom: 100, unit: "MiB", frames: 11},
	{name: "saved", workload: savedReport, arguments: "triage saved.json", count: 100_000, growsFrom: 100_000, unit: "frames", answer: "descend"},
	{name: "known", workload: knownList, arguments: "triage core --known known.txt", count: 100_000, growsFrom: 10_000, unit: "entries", frames: 11},
	{name: "packages", workload: packaged, arguments: "bt --raw --search debs core", count: 200, unit: "unrelated packages", frames: 11, maxSlowdown: 2},
}

// These are linked statically, so that a peer needs no sysroot. The cross compilers' libc has no lines.
func smallOn(cpu string) row {
	return row{name: cpu, workload: inGuest(cpu, "small"), arguments: backtrace, peers: foreign, frames: 8, lacksLines: true}
}

func deepOn(cpu string) row {
	return row{name: cpu + "-deep", workload: inGuest(cpu, "deep"), arguments: backtrace, peers: foreign, count: 10_000, framesEach: 1}
}
