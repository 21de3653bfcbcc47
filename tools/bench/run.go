package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"corestack/internal/report"
)

// run is a command, and the workload's directory that it runs in.
type run struct {
	dir     string
	command []string
	// input is the file there for its standard input, or empty.
	input string
}

func (r run) under(wrapper ...string) run {
	r.command = slices.Concat(wrapper, r.command)
	return r
}

func (r run) prepare() *exec.Cmd {
	if r.input != "" {
		r = r.under("sh", "-c", `exec "$@" <"$0"`, r.input)
	}
	command := exec.Command(r.command[0], r.command[1:]...)
	command.Dir, command.Env = r.dir, append(os.Environ(), "DEBUGINFOD_URLS=")
	return command
}

// doesJob reports whether a tool gives a row's answer, or three in four of its frames. A peer can run for ever on a core that it misreads.
func (r run) doesJob(job row) bool {
	const seconds, addressSpace, killed = "30", "--as=17179869184", 124
	command := r.under("timeout", seconds, "prlimit", addressSpace).prepare()
	output, _ := command.Output() // a peer fails at the last frame of many a good stack
	hasFrames := 4*bytes.Count(output, []byte("\n#")) >= 3*job.leastFrames(job.count)
	return command.ProcessState.ExitCode() != killed && hasFrames && bytes.Contains(output, []byte(job.answer))
}

// checkReport fails unless corestack's report is whole, so that no time is won by leaving work out.
func (r run) checkReport(job row, size int) error {
	output, err := run{dir: r.dir, command: append(slices.Clip(r.command), "--json")}.prepare().Output()
	if err != nil {
		return err
	}
	var result struct {
		report.Report
		Groups []report.Group      `json:"groups"`
		Failed []report.FailedDump `json:"failed"`
	}
	if err := json.Unmarshal(output, &result); err != nil {
		return err
	}
	if len(result.Groups) > 0 {
		result.Report = *result.Groups[0].Report
	}
	var frames []*report.Frame
	for _, thread := range result.Threads {
		frames = append(frames, thread.Frames...)
	}
	for _, goroutine := range result.Goroutines {
		frames = append(frames, goroutine.Frames...)
	}
	count := len(frames)
	withLines := len(slices.DeleteFunc(frames, func(f *report.Frame) bool { return f.Line == 0 }))
	hasStatus := result.Status == report.Complete || job.mayBePartial
	hasLines := job.lacksLines || count-withLines <= 1+count/20
	if !hasStatus || len(result.Failed) > 0 || count < job.leastFrames(size) || !hasLines {
		return fmt.Errorf("the report is not whole: it is %s, with %d frames and %d lines", result.Status, count, withLines)
	}
	return nil
}

// medians times the runs in turn, so that a busy moment costs each the same.
func medians(runs []run) []time.Duration {
	const fewest, most, budget = 3, 101, 5 * time.Second
	samples := make([][]time.Duration, len(runs))
	for round, begun := 0, time.Now(); round < fewest || round < most && time.Since(begun) < budget; round++ {
		for i, r := range runs {
			command := r.prepare()
			start := time.Now()
			_ = command.Run() // its output has been judged
			samples[i] = append(samples[i], time.Since(start))
		}
	}
	middles := make([]time.Duration, len(runs))
	for i, times := range samples {
		slices.Sort(times)
		middles[i] = times[len(times)/2]
	}
	return middles
}

type kibibytes int

func (k kibibytes) String() string { return fmt.Sprintf("%.0f MiB", float64(k)/1024) }

// peakMemory asks GNU time, since a child of this process would count this one's memory as its own.
func (r run) peakMemory() (kibibytes, error) {
	var stderr strings.Builder
	command := r.under("time", "-f", "%M").prepare()
	command.Stderr = &stderr
	if err := command.Run(); err != nil {
		return 0, fmt.Errorf("%w: %s", err, &stderr)
	}
	peak, err := strconv.Atoi(strings.TrimSpace(stderr.String()))
	return kibibytes(peak), err
}
