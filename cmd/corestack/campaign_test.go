//go:build damage && linux

package main

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestCampaign is `make damage`. Each run is a process of the built program, so that its time and memory can be told.
func TestCampaign(t *testing.T) {
	const timeLimit, memoryLimit = 10 * time.Second, 1 << 30
	rounds, err := strconv.Atoi(os.Getenv("DAMAGE_ROUNDS"))
	if err != nil {
		t.Fatal("set DAMAGE_ROUNDS")
	}
	for kind := range kindsOfVictim {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			var slowest time.Duration
			var largest int64
			statuses := map[int]int{}
			for args := range damaged(t, kind, rounds) {
				var stdout, stderr strings.Builder
				ctx, cancel := context.WithTimeout(t.Context(), timeLimit)
				command, start := exec.CommandContext(ctx, "../../bin/corestack", args...), time.Now()
				command.Stdout, command.Stderr = &stdout, &stderr
				err := command.Run()
				if cancel(); command.ProcessState == nil {
					t.Fatal(err)
				}
				// Linux counts what this test had at the time too, so it is an upper bound.
				slowest, largest = max(slowest, time.Since(start)), max(largest, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss<<10)
				got := result{status: exitStatus(command.ProcessState.ExitCode()), stdout: stdout.String(), stderr: stderr.String()}
				if statuses[int(got.status)]++; fault(args, got) != "" || largest > memoryLimit {
					t.Fatalf("%q: %s: exit %d after %v and %d MiB, in round %v\n%s", args, fault(args, got), got.status, time.Since(start), largest>>20, statuses, got.stderr)
				}
			}
			t.Logf("%d reports and %d errors; at most %v and %d MiB", statuses[0], statuses[2], slowest.Round(time.Millisecond), largest>>20)
		})
	}
}
