package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/docker/go-units"
	"github.com/spf13/cobra"

	"corestack/internal/core/load"
	"corestack/internal/core/unpack"
	"corestack/internal/ebcdic"
	"corestack/internal/module/catalog"
	"corestack/internal/module/packages"
	"corestack/internal/target"
)

// addInputFlags adds the flags that say how a dump is read, and where its files are.
func addInputFlags(command *cobra.Command, options *target.Options) {
	flags := command.Flags()
	flags.StringVarP(&options.Files.Exe, "exe", "e", "", "the program that crashed; the `file` is still checked against the core")
	addSearchFlags(command, options)
	flags.BoolVar(&options.Files.AllowMismatch, "allow-mismatch", false, "use a file that differs from the one that ran, and mark its frames")
	addZOSFlags(command, options)
}

// addSearchFlags adds those that a command needs even without a dump, and gives the options the command's streams.
func addSearchFlags(command *cobra.Command, options *target.Options) {
	flags := command.Flags()
	flags.StringVar((*string)(&options.Files.Sysroot), "sysroot", "", "the target's root `dir`; with it, this machine's libraries are never used")
	flags.StringArrayVarP(&options.Files.Search, "search", "s", nil, "a package, or a `dir` tree of binaries, debug files, packages, sources and z/OS listings (repeatable)")
	flags.StringArrayVar(&options.Files.DebugDirs, "debug-dir", nil, "a `dir` of separate debug files, besides /usr/lib/debug (repeatable)")
	flags.Func("max-size", "the largest `size` that a dump, or the packages, may unpack to, such as 2T (default: "+unpack.DefaultMaxSize.String()+")", func(text string) error {
		size, err := units.RAMInBytes(text)
		if options.MaxSize = unpack.Size(size); err != nil || size <= 0 {
			return errors.New("use a size such as 500M, 64G or 2T")
		}
		return nil
	})
	flags.SortFlags = false
	command.PreRunE = func(command *cobra.Command, _ []string) error {
		options.Stdin = command.InOrStdin()
		options.Files.Progress = progressOn(command.ErrOrStderr())
		options.Files.Packages = packages.Options{MaxSize: options.MaxSize, Progress: progressOn(command.ErrOrStderr())}
		options.Catalog = catalog.New(options.Files.Search, cmp.Or(options.CodePage, ebcdic.Default))
		// A listing that cannot be read shows before the work, and not once for each dump.
		listings, _ := flags.GetStringArray(listingFlag) // a command may lack the flag
		return options.Catalog.AddListings(listings)
	}
}

const listingFlag = "listing"

// addListingFlag is for a command that has the search flags, since those read it.
func addListingFlag(command *cobra.Command) {
	command.Flags().StringArray(listingFlag, nil, "z/OS: a `file` with COBOL or assembler listings, or binder maps (repeatable)")
}

func addZOSFlags(command *cobra.Command, options *target.Options) {
	flags := command.Flags()
	flags.Func("asid", "z/OS: the address space, in `hex` (default: the one that failed)", func(text string) error {
		asid, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(text), "0x"), 16, 15)
		if options.ASID = uint16(asid); err != nil || asid == 0 {
			return errors.New("use a hex number from 1 to 7FFF")
		}
		return nil
	})
	pages := strings.Trim(fmt.Sprint(ebcdic.CodePages), "[]")
	flags.Func("codepage", "z/OS: the EBCDIC code `page`, one of "+pages+" (default: the first)", func(text string) error {
		number, _ := strconv.ParseUint(strings.TrimLeft(strings.ToUpper(text), "IBMCP-"), 10, 16)
		if options.CodePage = ebcdic.CodePage(number); !slices.Contains(ebcdic.CodePages, options.CodePage) {
			return errors.New("use one of " + pages)
		}
		return nil
	})
	_ = command.RegisterFlagCompletionFunc("codepage", cobra.FixedCompletions(strings.Fields(pages), cobra.ShellCompDirectiveNoFileComp)) // the flag is new
}

func addSecretsFlag(command *cobra.Command, options *target.Options, usage string) {
	command.Flags().BoolVar(&options.KeepSecrets, "keep-secrets", false, usage)
}

// addSourceFlag adds the flags that lead from a frame to its source.
func addSourceFlag(command *cobra.Command, options *target.Options) {
	addListingFlag(command)
	command.Flags().Func("source-map", "find under NEW the sources that were compiled under OLD, given as `OLD=NEW` (repeatable)", func(text string) error {
		old, now, ok := strings.Cut(text, "=")
		options.SourceMaps = append(options.SourceMaps, target.SourceMap{Old: old, New: now})
		if !ok {
			return errors.New("write it as OLD=NEW, such as /build/app=src")
		}
		return nil
	})
}

// sortArguments returns the dump, and notes the other files. An executable may come first.
func sortArguments(args []string, options *target.Options) (dump string, err error) {
	switch {
	case len(args) == 0:
		return "", errors.New("name a core file, a z/OS dump or a CEEDUMP")
	case len(args) == 2 && load.IsProgram(args[0]):
		dump, options.ExtraFiles = args[1], args[:1]
	default:
		dump, options.ExtraFiles = args[0], args[1:]
	}
	return dump, nil
}

func parseAddress(text string) (uint64, error) {
	// IPCS puts an underscore between the halves.
	addr, err := strconv.ParseUint(strings.ReplaceAll(strings.TrimPrefix(strings.ToLower(text), "0x"), "_", ""), 16, 64)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not an address; write it in hex, such as 0x401136", text)
	}
	return addr, nil
}
