//go:build damage && linux

package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"corestack/tools/fixture"
)

// damageDir keeps the cores of the live victims, and each file that has made a run fail.
const damageDir = "../../build/damage"

// cost is what a run took. Linux counts in its memory what this test had at the time, so that is an upper bound.
type cost struct {
	cpu    time.Duration
	memory int64
}

// runBuilt runs the built program, and kills it if it hangs.
func runBuilt(t *testing.T, args []string) (result, cost) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var stdout, stderr strings.Builder
	command := exec.CommandContext(ctx, "../../bin/corestack", args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	err := command.Run()
	state := command.ProcessState
	if state == nil {
		t.Fatal(err)
	}
	got := result{status: exitStatus(state.ExitCode()), stdout: stdout.String(), stderr: stderr.String()}
	return got, cost{cpu: state.UserTime() + state.SystemTime(), memory: state.SysUsage().(*syscall.Rusage).Maxrss << 10}
}

// campaign is that of one kind of victim.
type campaign struct {
	*testing.T
	kind   string
	path   string
	schema *jsonschema.Schema
	sound  map[soundRun]result

	reports, errors int
	// changed counts the reports that differ from the sound file's.
	changed int
	highest cost
}

type soundRun struct {
	victim  *fixture.Victim
	command string
}

// soundResult returns what a command gives for the victim as it is.
func (c *campaign) soundResult(v victim, command []string) result {
	key := soundRun{victim: v.Victim, command: strings.Join(command, " ")}
	if _, isKnown := c.sound[key]; !isKnown {
		c.sound[key], _ = runBuilt(c.T, trial{command: command, data: v.Edited(nil)}.prepare(c, c.path))
	}
	return c.sound[key]
}

// fault adds the checks that are too slow for `make test`, or that need a process.
func (c *campaign) fault(args []string, got result, took cost) string {
	const timeLimit, memoryLimit = 10 * time.Second, 1 << 30
	if problem := fault(args, got); problem != "" {
		return problem
	}
	if took.cpu > timeLimit || took.memory > memoryLimit {
		return fmt.Sprintf("it took %v and %d MiB", took.cpu, took.memory>>20)
	}
	// A saved report may be a later release's, so triage passes on the values that it does not know.
	if slices.Contains(args, "--json") && c.kind != "saved-report" {
		if err := validate(c.schema, got.stdout); err != nil {
			return err.Error()
		}
	}
	return ""
}

func (c *campaign) play(v victim, damaged trial) {
	sound := c.soundResult(v, damaged.command)
	args := damaged.prepare(c, c.path)
	got, took := runBuilt(c.T, args)
	if problem := c.fault(args, got, took); problem != "" {
		kept := fixture.Write(c, damaged.data, damageDir, "failed", c.kind, strconv.Itoa(c.reports+c.errors))
		c.Errorf("%q, with the file %s: %s: exit %d\n%.2000s", damaged.command, kept, problem, got.status, got.stderr)
	}
	c.highest = cost{cpu: max(c.highest.cpu, took.cpu), memory: max(c.highest.memory, took.memory)}
	if got.status != exitReport {
		c.errors++
		return
	}
	c.reports++
	if got != sound {
		c.changed++
	}
}

// TestCampaign is `make damage`. Each run is a process of the built program, so that its time and memory can be told.
func TestCampaign(t *testing.T) {
	rounds, err := strconv.Atoi(os.Getenv("DAMAGE_ROUNDS"))
	if err != nil {
		t.Fatal("set DAMAGE_ROUNDS")
	}
	kinds := maps.Clone(kindsOfVictim)
	maps.Copy(kinds, kindsOfLiveVictim)
	for kind, victims := range kinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			c := campaign{T: t, kind: kind, path: filepath.Join(t.TempDir(), "damaged"), schema: compileSchema(t, publishedSchema(t), ""), sound: map[soundRun]result{}}
			for v, trial := range damaged(victims(t), rounds) {
				c.play(v, trial)
			}
			t.Logf("%s: %d reports, %d of them changed, and %d errors; at most %v and %d MiB",
				kind, c.reports, c.changed, c.errors, c.highest.cpu.Round(time.Millisecond), c.highest.memory>>20)
			if c.changed == 0 {
				t.Error("no report changed, so the damage missed what is read")
			}
		})
	}
}
