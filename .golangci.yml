version: "2"

run:
  build-tags: [integration, manual, damage]

linters:
  default: standard
  enable: [errorlint, gocritic, misspell, modernize, nilerr, revive, unconvert, unparam]
  settings:
    errcheck:
      exclude-functions:
        # These keep their first error for Flush to return.
        - (*bufio.Writer).Write
        - (*bufio.Writer).WriteByte
        - (*bufio.Writer).WriteString
        # The product only reads files, and has nowhere to report a failure to write to stderr.
        - (*os.File).Close
        - (*debug/elf.File).Close
        - (*corestack/internal/core/load.File).Close
        - (*corestack/internal/core/unpack.File).Close
        - fmt.Fprintln
    misspell:
      ignore-rules: [rela]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
