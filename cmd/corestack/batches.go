package main

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"corestack/internal/report"
)

const (
	// maxLine has room for a million addresses.
	maxLine = 16 << 20
	// fullBatch is how much text is taken at once. A log's own words are told from addresses only if a stack is in their batch, or in one before.
	fullBatch = 16 << 20

	// A writer who has sent as much as bulk may have more to send, and gets a pause to do so. One who has sent less is answered at once.
	bulk  = 1 << 10
	pause = 20 * time.Millisecond
	// longestWait is how long a line waits for an answer, if the writer never pauses.
	longestWait = time.Second
)

// batchReader gives lines in batches that are as large as they can be without keeping a writer waiting for an answer.
type batchReader struct {
	chunks chan chunk
	closed chan struct{}
	// isFile says that nobody is waiting. The batches then do not depend on timing.
	isFile bool
}

// chunk is some whole lines. The last has an error, which may be io.EOF.
type chunk struct {
	lines string
	err   error
}

func newBatchReader(source io.Reader) *batchReader {
	r := &batchReader{chunks: make(chan chunk), closed: make(chan struct{}), isFile: isRegularFile(source)}
	go r.readChunks(source)
	return r
}

func (r *batchReader) close() { close(r.closed) }

func isRegularFile(source io.Reader) bool {
	file, isOpened := source.(*os.File)
	if !isOpened {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

// next waits for at least one line. With the last lines, it returns io.EOF.
func (r *batchReader) next() (string, error) {
	var batch strings.Builder
	c := <-r.chunks
	deadline := time.Now().Add(longestWait)
	for {
		batch.WriteString(c.lines)
		if c.err != nil || batch.Len() >= fullBatch {
			return batch.String(), c.err
		}
		if r.isFile {
			c = <-r.chunks
			continue
		}
		if batch.Len() < bulk || time.Now().After(deadline) {
			return batch.String(), nil
		}
		select {
		case c = <-r.chunks:
		case <-time.After(pause):
			return batch.String(), nil
		}
	}
}

func (r *batchReader) readChunks(source io.Reader) {
	limited := &io.LimitedReader{R: asUTF8(source)}
	lines := bufio.NewReader(limited)
	for {
		limited.N = maxLine
		c := readChunk(lines)
		if limited.N == 0 {
			c = chunk{err: report.OverLimit.Fail("a line of the addresses is longer than %d MiB; give one on each line", maxLine>>20)}
		}
		select {
		case r.chunks <- c:
		case <-r.closed:
			return
		}
		if c.err != nil {
			return
		}
	}
}

// readChunk waits for one line, and takes those that came with it too.
func readChunk(lines *bufio.Reader) chunk {
	first, err := lines.ReadString('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return chunk{err: report.Unreadable.Fail("the addresses cannot be read: %v", err)}
	}
	buffered, _ := lines.Peek(lines.Buffered()) // that many are there
	others := string(buffered[:bytes.LastIndexByte(buffered, '\n')+1])
	_, _ = lines.Discard(len(others))
	return chunk{lines: first + others, err: err}
}

// asUTF8 looks for a byte order mark only where one may be. That waits for three bytes, and a first line can have two.
func asUTF8(source io.Reader) io.Reader {
	buffered := bufio.NewReader(source)
	var decoder transform.Transformer = unicode.UTF8.NewDecoder()
	if first, err := buffered.Peek(1); err != nil || first[0] >= utf8.RuneSelf {
		decoder = unicode.BOMOverride(decoder)
	}
	return transform.NewReader(buffered, decoder)
}
