package unpack

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"corestack/internal/ebcdic"
	"corestack/internal/memory"
	"corestack/internal/report"
)

// A TSO XMIT file is a stream of segments, each with a length that counts its two header bytes, and these flags.
const (
	lastSegment    = 0x40
	controlSegment = 0x20
)

// Keys of the text units in a control record.
const (
	keyMessage      = 0x0028
	keyRecordLength = 0x0042
	keyRecordFormat = 0x0049
	keyUtility      = 0x1028
)

func isXMIT(head []byte) bool {
	return len(head) > 2 && bytes.HasPrefix(head[2:], []byte(ebcdic.Eyecatcher("INMR01")))
}

// dataSet is what an INMR02 record says of one file in the transmission.
type dataSet struct {
	isMessage, isVariable bool
	recordLength          int
}

// receive extracts the sequential data set, passing over the note that may precede it.
func receive(dst io.Writer, src *bufio.Reader) (int, error) {
	const nameSize = 6
	described := map[uint64]dataSet{}
	current, started := dataSet{isMessage: true}, uint64(0)
	var record []byte
	for {
		isControl, err := nextRecord(src, &record)
		if !isControl && !current.isMessage && (err == nil || !current.isVariable) {
			err = errors.Join(err, current.write(dst, record))
		}
		if err != nil {
			return current.recordLength, err
		}
		if !isControl || len(record) < nameSize {
			continue
		}
		switch string(record[:nameSize]) {
		case ebcdic.Eyecatcher("INMR02"):
			number, set, err := describe(record[nameSize:])
			if err != nil {
				return 0, err
			}
			described[number] = set
		case ebcdic.Eyecatcher("INMR03"):
			started++
			current = described[started]
		case ebcdic.Eyecatcher("INMR06"):
			return current.recordLength, nil
		}
	}
}

func (d dataSet) write(dst io.Writer, record []byte) error {
	if d.isVariable {
		return writeRecord(dst, record)
	}
	_, err := dst.Write(record)
	return err
}

// nextRecord joins segments into record, and says whether it is a control record.
func nextRecord(src *bufio.Reader, record *[]byte) (isControl bool, err error) {
	const maxJoined = 1 << 20
	*record = (*record)[:0]
	var segment [255]byte
	for {
		if _, err := io.ReadFull(src, segment[:2]); err != nil {
			return isControl, err
		}
		length, flags := segment[0], segment[1]
		if length < 2 || len(*record) > maxJoined {
			return isControl, errors.New("a segment has a bad length")
		}
		if len(*record) == 0 {
			isControl = flags&controlSegment != 0
		}
		n, err := io.ReadFull(src, segment[2:length])
		if *record = append(*record, segment[2:2+n]...); err != nil || flags&lastSegment != 0 {
			return isControl, err
		}
	}
}

func describe(record []byte) (number uint64, set dataSet, err error) {
	const formatBits, variable, fixed = 0xc000, 0x4000, 0x8000
	fields := memory.Layout{Order: memory.BigEndian}.Cursor(record)
	number = fields.Uint(4)
	var format, length uint64
	for fields.Len() > 0 {
		key, count := fields.Uint(2), fields.Uint(2)
		set.isMessage = set.isMessage || key == keyMessage
		for ; count > 0 && fields.Len() > 0; count-- {
			data := fields.Bytes(fields.Uint(2))
			switch value := fields.Cursor(data); key {
			case keyRecordLength:
				length = value.Uint(len(data))
			case keyRecordFormat:
				format = value.Uint(len(data)) & formatBits
			case keyUtility:
				if string(data) == ebcdic.Eyecatcher("IEBCOPY") {
					return 0, set, report.NotADump.Fail("is an XMIT of a library, not of a dump; transmit the dump as a sequential data set")
				}
			}
		}
	}
	if set.isVariable = format == variable; format == fixed && length <= maxRecordSize {
		set.recordLength = int(length)
	}
	return number, set, nil
}
