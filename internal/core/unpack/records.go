package unpack

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
)

// DescriptorSize is that of the word before a variable record or block: a length that counts itself, and two zeros.
const DescriptorSize = 4

// maxRecordSize is what a descriptor word can state.
const maxRecordSize = 0xffff - DescriptorSize

var errLongRecord = errors.New("a record is too long")

// Descriptor returns the length in the descriptor word that data starts with, if it can be one.
func Descriptor(data []byte) (int, bool) {
	if len(data) < DescriptorSize || data[2] != 0 || data[3] != 0 {
		return 0, false
	}
	length := int(binary.BigEndian.Uint16(data))
	return length, length >= DescriptorSize
}

// writeRecord writes a variable record as FTP's RDW option does.
func writeRecord(dst io.Writer, record []byte) error {
	if len(record) > maxRecordSize {
		return errLongRecord
	}
	length := len(record) + DescriptorSize
	if _, err := dst.Write([]byte{byte(length >> 8), byte(length), 0, 0}); err != nil {
		return err
	}
	_, err := dst.Write(record)
	return err
}

// isBlocked recognises a block's descriptor followed by a record's.
func isBlocked(head []byte) bool {
	block, ok := Descriptor(head)
	if !ok || block == DescriptorSize {
		return false
	}
	record, ok := Descriptor(head[DescriptorSize:])
	return ok && record <= block-DescriptorSize
}

// deblock drops the blocks' descriptors, and keeps the records'.
func deblock(dst io.Writer, src *bufio.Reader) (int, error) {
	for {
		word, err := src.Peek(DescriptorSize)
		if len(word) == 0 && errors.Is(err, io.EOF) {
			return 0, nil
		}
		length, ok := Descriptor(word)
		if _, err := src.Discard(DescriptorSize); err != nil {
			return 0, err
		}
		if !ok {
			return 0, errors.New("a block has no descriptor")
		}
		if _, err := io.CopyN(dst, src, int64(length-DescriptorSize)); err != nil {
			return 0, err
		}
	}
}
