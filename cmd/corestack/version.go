package main

import (
	_ "embed"
	"fmt"
	"runtime/debug"
	"strings"
)

// release is in a file of its own, since the Makefile names the packages after it.
//
//go:embed VERSION
var release string

// version adds the commit, if the build was made in a clone.
func version() string {
	text := strings.TrimSpace(release)
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range build.Settings {
			if setting.Key == "vcs.revision" {
				return fmt.Sprintf("%s (%.12s)", text, setting.Value)
			}
		}
	}
	return text
}
