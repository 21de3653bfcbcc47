// Package triage turns many dumps and saved reports into a short list of bugs.
package triage

import (
	"runtime"
	"sync"
	"sync/atomic"

	"corestack/internal/crash"
	"corestack/internal/module"
	"corestack/internal/report"
)

// Options say how dumps are read, and which of them count.
type Options struct {
	Crash crash.Options
	// Ignored are patterns for the programs whose crashes are expected.
	Ignored []string
	// Progress, if set, is told after each file how many are done. Calls do not overlap.
	Progress func(done, total int)
}

// Run groups the dumps under paths. The result does not depend on the order in which they are read.
func Run(paths []string, options Options) (*report.Triage, error) {
	b := newBatch(options.Ignored)
	files, err := b.find(paths)
	if err != nil {
		return nil, err
	}
	cache := &module.Cache{}
	defer cache.Close()
	options.Crash.Files.Cache, options.Crash.Files.Progress, options.Crash.ListModules = cache, nil, true

	var workers sync.WaitGroup
	var mutex sync.Mutex
	var next atomic.Int64
	done := 0
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(files)); i = next.Add(1) - 1 {
				found := examine(files[i], options.Crash)
				mutex.Lock()
				b.add(found)
				if done++; options.Progress != nil {
					options.Progress(done, len(files))
				}
				mutex.Unlock()
			}
		})
	}
	workers.Wait()
	return b.finish(), nil
}
