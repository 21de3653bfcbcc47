// Bench measures bin/corestack for docs/performance.md, and prints that page's tables. It runs
// from the top of the repository on x86-64 Linux, whose kernel must write cores into the working directory.
//
//	bench KERNELS DIR [ROW...]
//
// The workloads are built once, under DIR.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: bench KERNELS DIR [ROW...]")
	}
	b := bench{binary: absolute("bin/corestack"), sources: absolute("testdata"), kernels: absolute(os.Args[1]), root: absolute(os.Args[2])}
	chosen := slices.Clone(rows)
	if names := os.Args[3:]; len(names) > 0 {
		if chosen = slices.DeleteFunc(chosen, func(r row) bool { return !slices.Contains(names, r.name) }); len(chosen) < len(names) {
			log.Fatal("no such row; docs/performance.md lists them")
		}
	}
	fmt.Println("| Row | corestack | Memory | Fastest peer | Its time | Times as fast |\n|---|---:|---:|---|---:|---:|")
	for _, r := range chosen {
		printRow(b.race(r))
	}
	fmt.Println("\n| Row | From | To | Time | Memory |\n|---|---:|---:|---|---|")
	for _, r := range chosen {
		if r.growsFrom > 0 || r.maxSlowdown > 0 {
			printRow(b.growth(r))
		}
	}
}

// bench holds the paths, which are absolute since each run is in its workload's directory.
type bench struct{ binary, sources, kernels, root string }

func absolute(path string) string {
	path, err := filepath.Abs(path)
	if err != nil {
		log.Fatal(err)
	}
	return path
}

func printRow(cells []string, err error) {
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("|", strings.Join(cells, " | "), "|")
}

func (b bench) race(r row) ([]string, error) {
	ours, err := b.ours(r, r.count)
	if err != nil {
		return nil, err
	}
	runs, names := []run{ours}, []string{"corestack"}
	for _, p := range r.peers {
		if theirs := (run{dir: ours.dir, command: p.command, input: r.input}); theirs.doesJob(r) {
			runs, names = append(runs, theirs), append(names, p.name)
		}
	}
	times := medians(runs)
	peak, err := ours.peakMemory()
	cells := []string{r.name, milliseconds(times[0]), peak.String()}
	if len(runs) == 1 {
		return append(cells, "none", "", ""), err
	}
	best := 1 + slices.Index(times[1:], slices.Min(times[1:]))
	return append(cells, names[best], milliseconds(times[best]), fmt.Sprintf("%.1f", times[best].Seconds()/times[0].Seconds())), err
}

func (b bench) growth(r row) ([]string, error) {
	var runs []run
	cells, peaks := []string{r.name}, []string{}
	counts := []int{r.growsFrom, 10 * r.growsFrom}
	if r.maxSlowdown > 0 {
		counts = []int{0, r.count}
	}
	for _, count := range counts {
		ours, err := b.ours(r, count)
		if err != nil {
			return nil, err
		}
		peak, err := ours.peakMemory()
		if err != nil {
			return nil, err
		}
		runs, cells, peaks = append(runs, ours), append(cells, fmt.Sprint(count, " ", r.unit)), append(peaks, peak.String())
	}
	times := medians(runs)
	if slowdown := times[1].Seconds() / times[0].Seconds(); r.maxSlowdown > 0 && slowdown > r.maxSlowdown {
		return nil, fmt.Errorf("%s: %d %s take %.1f times as long as none, and may take %g", r.name, r.count, r.unit, slowdown, r.maxSlowdown)
	}
	return append(cells, milliseconds(times[0])+" to "+milliseconds(times[1]), strings.Join(peaks, " to ")), nil
}

// ours returns corestack's run on a workload of this size, once it is seen to give the whole report.
func (b bench) ours(r row, count int) (run, error) {
	dir, err := b.built(r.workload, count)
	if err != nil {
		return run{}, fmt.Errorf("building %s: %w", r.workload.name, err)
	}
	ours := run{dir: dir, command: append([]string{b.binary}, strings.Fields(r.arguments)...), input: r.input}
	if r.answer != "" {
		if !ours.doesJob(r) {
			return run{}, fmt.Errorf("%s: corestack does not print %q", r.name, r.answer)
		}
		return ours, nil
	}
	if err := ours.checkReport(r, count); err != nil {
		return run{}, fmt.Errorf("%s: %w", r.name, err)
	}
	return ours, nil
}

func milliseconds(d time.Duration) string {
	if d < 10*time.Millisecond {
		return fmt.Sprintf("%.1f ms", 1000*d.Seconds())
	}
	return fmt.Sprintf("%.0f ms", 1000*d.Seconds())
}
