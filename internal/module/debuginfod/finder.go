package debuginfod

import (
	"corestack/internal/format/elfraw"
	"corestack/internal/report"
)

// Finder asks a Client for the files of one dump. It is not safe for concurrent use. A nil one finds nothing.
type Finder struct {
	client   *Client
	progress report.Progress
	stopped  bool
	// results keep what this dump has fetched within its reach after Stop.
	results  map[fileKey]result
	warnings []report.Warning
}

// NewFinder returns a Finder that shows its downloads through progress, which may be nil.
func (c *Client) NewFinder(progress report.Progress) *Finder {
	if c == nil {
		return nil
	}
	return &Finder{client: c, progress: progress, results: map[fileKey]result{}}
}

// Find returns the path of a file in the cache, fetching it if need be. The list is empty if there is no such file.
func (f *Finder) Find(id elfraw.BuildID, kind Kind) []string {
	if path := f.find(fileKey{id: id, kind: kind}); path != "" {
		return []string{path}
	}
	return nil
}

func (f *Finder) find(key fileKey) string {
	if f == nil || key.id == "" {
		return ""
	}
	found, known := f.results[key]
	if !known {
		found = f.ask(key)
		f.results[key] = found
		f.warnings = report.AppendNew(f.warnings, found.warnings...)
	}
	return found.path
}

// Gave reports whether path is one that Find has returned.
func (f *Finder) Gave(path string) bool {
	if f == nil {
		return false
	}
	for _, found := range f.results {
		if found.path == path {
			return true
		}
	}
	return false
}

func (f *Finder) ask(key fileKey) result {
	if f.stopped {
		return f.client.findCached(key)
	}
	return f.client.find(key, f.progress)
}

// Stop leaves this dump only the cache to look in. The rest of the batch goes on fetching.
func (f *Finder) Stop() {
	if f != nil {
		f.stopped = true
	}
}

// Warnings say why this dump lacks files that a server may have.
func (f *Finder) Warnings() []report.Warning {
	if f == nil {
		return nil
	}
	return f.warnings
}
