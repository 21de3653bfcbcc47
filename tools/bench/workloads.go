package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"corestack/tools/guest"
)

// A workload fills a directory with what its rows read: most often a program, app, and its core.
type workload struct {
	name  string
	build func(site) error
}

// site is where a workload of one size is built.
type site struct {
	bench
	dir   string
	count int
}

// built returns a workload's directory, and builds it if that has not been done.
func (b bench) built(w workload, count int) (string, error) {
	s := site{bench: b, dir: filepath.Join(b.root, fmt.Sprint(w.name, "-", count)), count: count}
	done := filepath.Join(s.dir, "done")
	if _, err := os.Stat(done); err == nil {
		return s.dir, nil
	}
	if err := errors.Join(os.RemoveAll(s.dir), os.MkdirAll(s.dir, 0o755)); err != nil {
		return "", err
	}
	if err := w.build(s); err != nil {
		return "", err
	}
	// Writing back would otherwise go on while it is timed.
	return s.dir, errors.Join(s.shell("sync"), os.WriteFile(done, nil, 0o644))
}

// shell runs a script, which finds the sources in $src and has `crash PROGRAM CORE`.
func (s site) shell(script string) error {
	const preamble = `set -eu; src=$1/bench count=$2
		flags="-g -O2 -fno-optimize-sibling-calls -Wl,--build-id -DCOUNT=$count"
		crash() { ! (ulimit -c unlimited -s 65536; "./$1"; exit) 2>/dev/null; mv core "$2" 2>/dev/null || test -f "$2"; }
	`
	_, err := guest.Command(s.dir, "bash", "-c", preamble+script, "bash", s.sources, fmt.Sprint(s.count))
	return err
}

func scripted(name, script string) workload {
	return workload{name: name, build: func(s site) error { return s.shell(script) }}
}

func native(source string) workload {
	return scripted(source, `gcc $flags -pthread -o app "$src/`+source+`.c"; crash app core`)
}

// bigDWARF dissolves the unit's COMDAT groups and hides its symbols, so that the linker keeps each copy whole.
func bigDWARF(compression string) workload {
	return scripted("bigdwarf-"+compression, `
		g++ $flags -std=c++17 -c "$src/unit.cc"
		ld -r --force-group-allocation -o whole.o unit.o
		nm --defined-only --extern-only --format=just-symbols whole.o >hidden
		objcopy --weaken-symbols=hidden whole.o
		objcopy --localize-symbols=hidden whole.o
		gcc $flags -o app "$src/bigdwarf.c" -Wl,--compress-debug-sections=`+compression+`,--no-as-needed -lstdc++ $(yes whole.o | head -n $count)
		crash app core`)
}

var goroutines = scripted("goroutines", `go build -o app "$src/goroutines.go"; export COUNT=$count GOTRACEBACK=crash; crash app core`)

// installed is the core of a program on the path. prepare is a script that makes its input.
func installed(name, prepare, program, arguments string) workload {
	return scripted(name, prepare+`
		ln -s "$(realpath "$(command -v `+program+`)")" app
		! (ulimit -c unlimited; `+program+" "+arguments+`; exit) >/dev/null 2>&1
		test -f core`)
}

var (
	python = installed("python", "", "/usr/bin/python3", `-c 'import ctypes, json, sqlite3, ssl; ctypes.string_at(0)'`)
	node   = installed("node", "", "node", `-e 'process.abort()'`)
	clang  = installed("clang", `echo '#pragma clang __debug crash' >app.c`, "clang-22", "-cc1 app.c")
	java   = installed("java", `javac -d . "$src/App.java"`, "java", "-Xmx24m -cp . App")
)

var zstdCore = scripted("zstd", `gcc $flags -o app "$src/bigheap.c"; crash app core; zstd -q --rm core`)

// batch is the cores of ten builds.
var batch = scripted("triage", `
	mkdir cores
	for build in {0..9}; do
		gcc $flags -Wl,--build-id=uuid -o app-$build "$src/small.c"
		for ((i = 0; i < count / 10; i++)); do crash app-$build cores/$i-$build; done
	done`)

// addresses are drawn at random from the code of this machine's libc.
var addresses = scripted("addresses", `
	ln -s "$(realpath "$(gcc -print-file-name=libc.so.6)")" app
	read -r size start < <(objdump -h app | awk '$2 == ".text" {print $3, $4}')
	shuf -r -n $count -i $((16#$start))-$((16#$start + 16#$size - 1)) | xargs printf '%x\n' >addresses`)

const smallCore = `gcc $flags -o app "$src/small.c"; crash app core; `

var buildLog = scripted("build-log", smallCore+`
	mkdir cores
	mv core cores
	yes 'cc -c -O2 -o build/orders.o src/orders.c' | head -c ${count}M >cores/build.log`)

var savedReport = workload{name: "saved", build: func(s site) error {
	return s.shell(`gcc $flags -o app "$src/deep.c"; crash app core; "` + s.binary + `" bt --json core >saved.json`)
}}

var knownList = scripted("known", smallCore+`
	seq $count | awk '{printf "v1:%012x  null-dereference | function_%d | main\n", $1, $1}' >known.txt`)

// packaged is a C++ program in a deb that is not named after it, and its debug file in another. The unrelated packages are
// such pairs too, for programs and libraries in turn. Each has a hundred other files, and their checksums as debhelper writes them.
var packaged = scripted("packages", `
	pack() {
		mkdir "$1/DEBIAN"
		(cd "$1"; find usr -type f -exec md5sum {} + >DEBIAN/md5sums)
		printf 'Package: %s\nVersion: 1.0-1\nArchitecture: amd64\nMaintainer: none\nDescription: test\n%b' "$1" "${2-}" >"$1/DEBIAN/control"
		dpkg-deb -Zxz --build "$1" debs >/dev/null
		rm -r "$1"
	}
	pair() {
		id=$(readelf -n "$2" | awk '/Build ID/ {print $3}')
		mkdir -p "$1/usr/lib" "$1/usr/share/$1" "$1-dbgsym/usr/lib/debug/.build-id/${id:0:2}"
		objcopy --only-keep-debug --compress-debug-sections "$2" "$1-dbgsym/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
		strip -o "$1/usr/lib/$2" "$2"
		rm "$2"
		for file in {1..100}; do echo "$1 $file" >"$1/usr/share/$1/$file"; done
		pack "$1"
		pack "$1-dbgsym" "Build-Ids: $id\n"
	}
	mkdir debs
	g++ $flags -std=c++17 -fPIC -c "$src/unit.cc"
	gcc $flags -o app "$src/small.c" unit.o -lstdc++
	crash app core
	pair ledger app
	names=({a..z}{a..z})
	for name in "${names[@]:0:count/4}"; do
		g++ -shared -Wl,--build-id=uuid -o "lib$name.so.1" unit.o
		pair "lib${name}1" "lib$name.so.1"
		gcc $flags -Wl,--build-id=uuid -o "$name" "$src/small.c" unit.o -lstdc++
		pair "$name-tools" "$name"
	done`)

func inGuest(cpu, source string) workload {
	return workload{name: cpu + "-" + source, build: func(s site) error {
		abi := guest.ABIs[slices.IndexFunc(guest.ABIs, func(abi guest.ABI) bool { return abi.Arch == cpu })]
		if err := s.shell(abi.Triplet() + `-gcc $flags -static -o app "$src/` + source + `.c"`); err != nil {
			return err
		}
		machine := guest.Machine{ABI: abi, Kernels: s.kernels, Init: filepath.Join(s.sources, "guest", "init.c"), Root: s.dir, StackLimit: 8 << 20}
		cores, err := machine.Crash([]string{"/app"})
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(s.dir, "core"), cores[0], 0o644)
	}}
}
