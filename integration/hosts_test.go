//go:build integration

package integration

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"corestack/tools/fixture"
	"corestack/tools/guest"
)

// s390x stands for the big-endian hosts. ALL_ABIS=1 adds the other builds for Linux.
func TestOtherHostsGiveTheSameBytes(t *testing.T) {
	emulators := map[string]string{"s390x": "qemu-s390x"}
	if os.Getenv("ALL_ABIS") != "" {
		maps.Copy(emulators, map[string]string{"arm64": "qemu-aarch64", "ppc64le": "qemu-ppc64le", "riscv64": "qemu-riscv64"})
	}
	j := newJob(t)
	const script = `set -e
		for dump in "$CORES"/*/*.core "$CORES"/zos/*.gz "$CORES"/../ceedump/* "$CORES"/../stored/*/*.zip; do
			$RUN bt --json --full --registers --explain "$dump"
		done
		for method in zstd xz; do
			$method <"$CORES/x86-64/cache.core" | $RUN bt - -s "$CORES/x86-64"
		done
		$RUN bt "$CORES/m68k/orders.core" deflated
		$RUN dwarf "$CORES/x86-64/orders" 0x400183
		$RUN symbols "$CORES/zos/cxx.gz"
		$RUN triage "$CORES/sparc64" "$CORES/aarch64" "$CORES/../stored" --format html
		$RUN bundle "$CORES/riscv64/cache.core" -o crash.zip
		cat crash.zip`
	_, err := guest.Command(j.dir, "m68k-linux-gnu-objcopy", "--compress-debug-sections=zlib", fixture.Path("m68k", "orders"), "deflated")
	j.check(err)
	want, status := j.sh("RUN=corestack; " + script)
	if status != 0 {
		t.Fatalf("this machine's build exits with %d", status)
	}
	for cpu, emulator := range emulators {
		_, err := guest.Command("", "env", "GOARCH="+cpu, "CGO_ENABLED=0", "go", "build", "-trimpath", "-tags", "nethttpomithttp2", "-o", filepath.Join(j.dir, cpu), "../cmd/corestack")
		j.check(err)
		if got, status := j.sh(fmt.Sprintf("RUN='%s %s'; %s", emulator, cpu, script)); got != want || status != 0 {
			same := 0
			for same < min(len(got), len(want)) && got[same] == want[same] {
				same++
			}
			t.Errorf("%s exits with %d, and has %.200q for %.200q", cpu, status, got[same:], want[same:])
		}
	}
}
