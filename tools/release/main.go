// Release does the steps of packaging for which the Makefile would need more than Go.
package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

const usage = `usage: release notices FILE SYSTEM/CPU...   write the licences of what these builds link
       release gzip FILE...                 compress each in place
       release sums DIR                     write DIR/SHA256SUMS`

func main() {
	var err error
	switch args := os.Args[1:]; {
	case len(args) > 2 && args[0] == "notices":
		err = writeNotices(args[1], args[2:])
	case len(args) > 1 && args[0] == "gzip":
		for _, path := range args[1:] {
			err = errors.Join(err, compress(path))
		}
	case len(args) == 2 && args[0] == "sums":
		err = writeSums(args[1])
	default:
		err = errors.New(usage)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func compress(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	out, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // as Debian asks; the level is valid
	_, err = out.Write(data)
	return cmp.Or(err, out.Close(), os.WriteFile(path+".gz", packed.Bytes(), 0o644), os.Remove(path))
}

func writeSums(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var sums []byte
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(data), entry.Name())
	}
	return os.WriteFile(filepath.Join(dir, "SHA256SUMS"), sums, 0o644)
}
