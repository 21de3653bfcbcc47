// Package triage turns many dumps and saved reports into a short list of bugs, and holds the gate that judges them.
package triage

import (
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/target"
	"corestack/internal/triage/run"
)

// Options say how dumps are read, and which of them count.
type Options struct {
	Crash target.Options
	// Ignored are patterns for the programs whose crashes are expected.
	Ignored []string
	// Known may be nil.
	Known  *Known
	FailOn report.FailOn
	// Outputs are the files that this process writes to, which may lie among the dumps.
	Outputs []fs.FileInfo
	// Progress, if set, is told after each file how many are done. Calls do not overlap.
	Progress func(done, total int)
}

// Paths groups the dumps under paths. The result does not depend on the order in which they are read.
func Paths(paths []string, options Options) (*report.Triage, error) {
	b := newBatch(options)
	if err := b.read(paths); err != nil {
		return nil, err
	}
	return b.conclude(), nil
}

// Command groups the cores that a command left, and accounts for those that it should have.
func Command(outcome *run.Outcome, options Options) (*report.Triage, error) {
	b := newBatch(options)
	b.hasOnlyNewCores = true
	if err := b.read(outcome.Cores); err != nil {
		return nil, err
	}
	b.accountForCommand(outcome)
	return b.conclude(), nil
}

func (b *batch) read(paths []string) error {
	files, err := b.find(paths)
	if err != nil {
		return err
	}
	isNamed := map[string]bool{}
	for _, path := range paths {
		isNamed[filepath.Clean(path)] = true
	}
	cache := &module.Cache{}
	defer cache.Close()
	options := b.options.Crash
	options.Files.Cache = cache
	options.Files.Progress = nil
	options.ListModules = true

	var mutex sync.Mutex
	var examined []examinedFile
	guests := &guestCores{counted: map[string]bool{}}
	wasRead := map[string]bool{}
	keep := func(found *report.Triage) {
		mutex.Lock()
		defer mutex.Unlock()
		b.add(found)
	}
	record := func(path string, found finding) {
		keep(&found.Triage)
		mutex.Lock()
		defer mutex.Unlock()
		b.hasShard = b.hasShard || found.kind == savedFile
		for _, part := range found.parts {
			wasRead[filepath.Clean(part)] = true
		}
		guests.note(path, &found)
		examined = append(examined, examinedFile{path: path, kind: found.kind, isNamed: isNamed[path]})
		if b.options.Progress != nil {
			b.options.Progress(len(examined), len(files))
		}
	}

	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	var furtherParts []string
	for _, path := range files {
		if isFurtherPart(path) {
			furtherParts = append(furtherParts, path)
			continue
		}
		workers.Go(func() error {
			record(path, examine(path, options, keep))
			return nil
		})
	}
	err = workers.Wait()

	// A name proves nothing: a further part is skipped only if it was read with another.
	slices.Sort(furtherParts)
	for _, path := range furtherParts {
		var found finding
		if wasRead[filepath.Clean(path)] {
			found.skipFurtherPart(path)
		} else {
			found = examine(path, options, keep)
		}
		record(path, found)
	}
	b.accountForGuests(guests, options)
	b.accountForOtherFiles(examined)
	return err
}
