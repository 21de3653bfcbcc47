package main

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"corestack/internal/core/load"
	"corestack/internal/inspect"
	"corestack/internal/render"
	"corestack/internal/report"
	"corestack/internal/target"
)

func newSymbolizeCommand(out *output) *cobra.Command {
	var options target.Options
	command := &cobra.Command{
		Use:   "symbolize FILE [ADDRESS...]",
		Short: "Name addresses in a program or a dump, with inlined calls and lines",
		Long: `Name addresses in a program or a dump, with inlined calls and lines.

Addresses are in hex: as the file was linked, or as the process had them. In a
z/OS program object they are file offsets. With none given, they are read from
standard input.`,
		Example: `  corestack symbolize build/app 0x1190 0x11c4
  corestack symbolize core.1234 --json <addresses.txt`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 || len(args) == 1 && args[0] == load.StandardInput {
				return errors.New("name a file, and then addresses")
			}
			source, isLive := command.InOrStdin(), !out.isJSON()
			if len(args) > 1 && args[1] != load.StandardInput {
				source, isLive = strings.NewReader(strings.Join(args[1:], " ")), false
			}
			return inspect.Symbolize(args[0], options, func(name inspect.Namer) error {
				var shown []report.Warning
				return readAddresses(source, isLive, func(addrs []uint64) error {
					places := name(addrs)
					places.Warnings = slices.DeleteFunc(slices.Clone(places.Warnings), func(w report.Warning) bool { return slices.Contains(shown, w) })
					shown = append(shown, places.Warnings...)
					return writeListing(command, out, places, render.PlacesText)
				})
			})
		},
	}
	addInputFlags(command, &options)
	addListingFlag(command)
	command.Flags().BoolVar(&options.NoLines, "no-lines", false, "use symbol tables alone")
	out.addFormatFlags(command, formatText, formatJSON)
	return command
}

// readAddresses passes on all the addresses at the end; or if isLive, whenever no more are waiting, for a caller that awaits each answer.
func readAddresses(source io.Reader, isLive bool, answer func([]uint64) error) error {
	lines := bufio.NewReaderSize(transform.NewReader(source, unicode.BOMOverride(unicode.UTF8.NewDecoder())), 1<<20)
	for addrs := []uint64(nil); ; {
		line, end := lines.ReadString('\n')
		for word := range strings.FieldsSeq(strings.ReplaceAll(line, ",", " ")) {
			addr, err := parseAddress(word)
			if err != nil {
				return err
			}
			addrs = append(addrs, addr)
		}
		switch {
		case errors.Is(end, io.EOF):
			return answer(addrs)
		case end != nil:
			return report.Unreadable.Fail("the addresses cannot be read: %v", end)
		case isLive && lines.Buffered() == 0:
			if err := answer(addrs); err != nil {
				return err
			}
			addrs = nil
		}
	}
}
