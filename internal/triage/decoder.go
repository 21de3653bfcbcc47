package triage

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"corestack/internal/report"
)

// savedLimits bound the memory that one saved report takes. Its file can be far larger, since a frame that repeats is kept once.
type savedLimits struct {
	// longestValue is for one string, or one frame.
	longestValue int64
	memory       int64
}

var (
	reportLimits = savedLimits{longestValue: 16 << 20, memory: 1 << 30}
	// otherLimits are for JSON that lacks the marks of a report, and so is none unless it is short.
	otherLimits = savedLimits{longestValue: 1 << 20, memory: 4 << 20}
)

// limitError continues a sentence that starts with "it".
type limitError string

func (e limitError) Error() string { return string(e) }

// savedDecoder reads the reports in a file one by one, and holds only a little of their text at a time.
type savedDecoder struct {
	*jsontext.Decoder
	limits  savedLimits
	options json.Options
	text    io.Reader
	// given counts the bytes that the Decoder has taken from text.
	given int64

	// The rest is of the report at hand. Equal frames become one pointer and equal stacks one slice, as they were before they were saved.
	frames map[textHash]*report.Frame
	stacks map[textHash][]*report.Frame
	// allocated is the size of its values, less their strings. Those are no longer than the text that was read and not dropped.
	allocated, dropped int64
}

type textHash [sha256.Size]byte

func newSavedDecoder(text io.Reader, limits savedLimits) *savedDecoder {
	d := &savedDecoder{text: text, limits: limits}
	d.options = json.JoinOptions(
		jsontext.AllowInvalidUTF8(true),
		jsontext.AllowDuplicateNames(true), // to find them, it would keep every name
		json.WithUnmarshalers(json.JoinUnmarshalers(json.UnmarshalFromFunc(d.countValue), json.UnmarshalFromFunc(d.readStack))))
	d.Decoder = jsontext.NewDecoder(d, d.options)
	return d
}

// Read serves the Decoder, which would buffer a value of any length.
func (d *savedDecoder) Read(p []byte) (int, error) {
	if d.given-d.InputOffset() > d.limits.longestValue {
		return 0, limitError(fmt.Sprintf("has a string or a frame of over %d MiB", d.limits.longestValue>>20))
	}
	n, err := d.text.Read(p)
	d.given += int64(n)
	return n, err
}

// next returns io.EOF after the last report. After any other error, s has what came before it, and no more can be read.
func (d *savedDecoder) next(s *saved) error {
	d.frames = map[textHash]*report.Frame{}
	d.stacks = map[textHash][]*report.Frame{}
	d.allocated = 0
	d.dropped = d.InputOffset()
	return d.plain(json.UnmarshalDecode(d.Decoder, s, d.options))
}

// plain rewords the library's errors, which name Go's types, and vary on purpose from one run to the next.
func (d *savedDecoder) plain(err error) error {
	if limit, ok := errors.AsType[limitError](err); ok {
		return limit
	}
	if isCutOff(err) {
		return io.ErrUnexpectedEOF
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("%w, at byte %d", syntax.Err, syntax.ByteOffset)
	}
	if _, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("a value near byte %d is of the wrong kind", d.InputOffset())
	}
	return err
}

// allocate counts memory against the limit.
func (d *savedDecoder) allocate(size uintptr) error {
	d.allocated += int64(size)
	if d.allocated+d.InputOffset()-d.dropped > d.limits.memory {
		return limitError(fmt.Sprintf("would take over %d MiB of memory", d.limits.memory>>20))
	}
	return nil
}

// countValue is called before each value is decoded, and leaves that to the library.
func (d *savedDecoder) countValue(_ *jsontext.Decoder, pointer any) error {
	if err := d.allocate(reflect.TypeOf(pointer).Elem().Size()); err != nil {
		return err
	}
	return errors.ErrUnsupported
}

func (d *savedDecoder) readStack(in *jsontext.Decoder, stack *[]*report.Frame) error {
	if in.PeekKind() != '[' {
		return errors.ErrUnsupported
	}
	if _, err := in.ReadToken(); err != nil {
		return err
	}
	frames := []*report.Frame{}
	hashes := sha256.New()
	for in.PeekKind() != ']' {
		frame, hash, err := d.readFrame(in)
		if err != nil {
			return err
		}
		frames = append(frames, frame)
		hashes.Write(hash[:])
	}
	hash := textHash(hashes.Sum(nil))
	if d.stacks[hash] == nil {
		d.stacks[hash] = frames
	}
	*stack = d.stacks[hash]
	_, err := in.ReadToken()
	return err
}

func (d *savedDecoder) readFrame(in *jsontext.Decoder) (frame *report.Frame, hash textHash, err error) {
	start := in.InputOffset()
	text, err := in.ReadValue()
	if err != nil {
		return nil, hash, err
	}
	hash = sha256.Sum256(text)
	frame, isRepeat := d.frames[hash]
	if isRepeat {
		d.dropped += in.InputOffset() - start
		return frame, hash, d.allocate(reflect.TypeOf(frame).Size())
	}
	err = json.Unmarshal(text, &frame, d.options)
	d.frames[hash] = frame
	return frame, hash, err
}
