package triage

import (
	"bytes"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"corestack/internal/core/load"
	"corestack/internal/report"
)

// A dump or a shard whose content is lost looks like any other file. Its name and its neighbours still tell what it was.

// isBlank reports whether a file's first bytes have next to nothing in them, as after a full disk or a lost write.
func isBlank(head []byte) bool {
	return len(bytes.Trim(head, "\x00\r\n\t {}[]")) == 0 || string(bytes.TrimSpace(head)) == "null"
}

var digits = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+`) })

// isSpoiledDump reports whether a file that is no dump by its content was meant to be one. head is nil if it could not be opened.
func isSpoiledDump(path string, head []byte) bool {
	if load.IsDumpName(path) {
		return true
	}
	if !load.MayBeDumpName(path) || head == nil {
		return false
	}
	// core.12.app is a core's name, unless it is a debugger's notes on core.12.
	hasPID := strings.HasPrefix(nameShape(path), "core.#.")
	isText := utf8.Valid(head[:max(0, len(head)-utf8.UTFMax)]) || utf8.Valid(head)
	return len(bytes.Trim(head, "\x00")) == 0 || hasPID && !isText
}

// nameShape is the same for the files of a numbered series.
func nameShape(path string) string { return digits().ReplaceAllString(load.PlainName(path), "#") }

type examinedFile struct {
	path string
	kind fileKind
	// isNamed says that it was given by its own path, and not found in a directory.
	isNamed bool
}

// mayBeLostShard reports whether a file was named, and is what a failed download or a full disk leaves of a shard.
func (f examinedFile) mayBeLostShard() bool {
	isOtherJSON := f.kind == otherFile && hasJSONName(f.path)
	return f.isNamed && (f.kind == blankFile || isOtherJSON)
}

// accountForOtherFiles skips those that are neither dumps nor saved reports, unless one stands where a shard should.
func (b *batch) accountForOtherFiles(files []examinedFile) {
	type family struct{ dir, extension string }
	familyOf := func(file examinedFile) family { return family{filepath.Dir(file.path), extensionOf(file.path)} }
	shardShapes := map[string]bool{}
	shardFamilies := map[family]bool{}
	holdsDumps := map[string]bool{}
	areAllLost := true
	for _, file := range files {
		areAllLost = areAllLost && file.mayBeLostShard()
		switch file.kind {
		case savedFile:
			shardShapes[nameShape(file.path)] = true
			shardFamilies[familyOf(file)] = true
		case dumpFile:
			holdsDumps[filepath.Dir(file.path)] = true
		}
	}
	hasShardsAndNoDumps := len(shardShapes) > 0 && len(holdsDumps) == 0
	for _, file := range files {
		if file.kind != otherFile && file.kind != blankFile {
			continue
		}
		isAmongShards := shardFamilies[familyOf(file)] && !holdsDumps[filepath.Dir(file.path)]
		isBlankShard := file.kind == blankFile && isAmongShards
		isNamedWithShards := hasShardsAndNoDumps && file.isNamed && hasJSONName(file.path)
		isNumberedLikeShard := shardShapes[nameShape(file.path)]
		if isBlankShard || isNamedWithShards || isNumberedLikeShard || areAllLost {
			b.Failed = append(b.Failed, failure(file.path, report.Damaged.Fail(
				"%s stands where a saved report should, but holds none; save it again, or move it away", file.path)))
		} else {
			b.Skip(file.path, "not a dump")
		}
	}
}
