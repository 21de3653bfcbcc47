package container

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

// An rpm is a lead, a signature header, the main header and the payload. Both headers are a table of tags and then their data.
// The numbers are from rpm's manual, "RPM V4 Package format" and "Package tags".

const (
	rpmMagic       = "\xed\xab\xee\xdb"
	rpmLeadSize    = 96
	rpmHeaderMagic = "\x8e\xad\xe8\x01"
	rpmIntroSize   = 16
	rpmEntrySize   = 16
	// maxRPMHeaderSize is rpm's own limit.
	maxRPMHeaderSize = 256 << 20
)

type rpmTag uint32

// These tags of the signature give the size of the main header and the payload together.
const (
	tagLongSignedSize rpmTag = 270
	tagSignedSize     rpmTag = 1000
)

// The tags of the main header.
const (
	tagName           rpmTag = 1000
	tagVersion        rpmTag = 1001
	tagRelease        rpmTag = 1002
	tagEpoch          rpmTag = 1003
	tagArch           rpmTag = 1022
	tagFileSizes      rpmTag = 1028
	tagFileModes      rpmTag = 1030
	tagFileTimes      rpmTag = 1034
	tagFileLinks      rpmTag = 1036
	tagFileFlags      rpmTag = 1037
	tagProvideNames   rpmTag = 1047
	tagFileInodes     rpmTag = 1096
	tagProvideVersion rpmTag = 1113
	tagDirIndexes     rpmTag = 1116
	tagBaseNames      rpmTag = 1117
	tagDirNames       rpmTag = 1118
	tagLongFileSizes  rpmTag = 5008
)

// The types of a tag's values that are numbers.
const (
	rpmInt16 = 3
	rpmInt32 = 4
	rpmInt64 = 5
)

type rpmHeader struct {
	table, data []byte
	// end is the offset in the file of what follows it.
	end int64
}

func readRPMHeader(file *io.SectionReader, start int64) (rpmHeader, error) {
	const entryCountAt, dataSizeAt = 8, 12
	intro := make([]byte, rpmIntroSize)
	if _, err := file.ReadAt(intro, start); err != nil {
		return rpmHeader{}, err
	}
	if !bytes.HasPrefix(intro, []byte(rpmHeaderMagic)) {
		return rpmHeader{}, errors.New("a header is malformed")
	}
	tableSize := rpmEntrySize * int64(binary.BigEndian.Uint32(intro[entryCountAt:]))
	size := tableSize + int64(binary.BigEndian.Uint32(intro[dataSizeAt:]))
	end := start + rpmIntroSize + size
	if end > file.Size() {
		return rpmHeader{}, ErrCut
	}
	if size > maxRPMHeaderSize {
		return rpmHeader{}, fmt.Errorf("its header has more than %d MiB, %w", maxRPMHeaderSize>>20, ErrOverLimit)
	}
	stored := make([]byte, size)
	_, err := io.ReadFull(io.NewSectionReader(file, start+rpmIntroSize, size), stored)
	return rpmHeader{table: stored[:tableSize], data: stored[tableSize:], end: end}, err
}

// paddedEnd is where the main header starts, if this is the signature.
func (h rpmHeader) paddedEnd() int64 { return (h.end + 7) &^ 7 }

// find returns the data from a tag's first value on. The count is 0 if there is no such tag.
func (h rpmHeader) find(tag rpmTag) (data []byte, valueType uint32, count int) {
	const tagAt, typeAt, offsetAt, countAt = 0, 4, 8, 12
	for entry := range slices.Chunk(h.table, rpmEntrySize) {
		field := func(start int) uint32 { return binary.BigEndian.Uint32(entry[start:]) }
		offset := int64(field(offsetAt))
		if rpmTag(field(tagAt)) == tag && offset <= int64(len(h.data)) {
			return h.data[offset:], field(typeAt), int(min(field(countAt), MaxMembers+1))
		}
	}
	return nil, 0, 0
}

func (h rpmHeader) texts(tag rpmTag) (values []string) {
	data, _, count := h.find(tag)
	for len(values) < count && len(data) > 0 {
		var value []byte
		value, data, _ = bytes.Cut(data, []byte{0})
		values = append(values, string(value))
	}
	return values
}

func (h rpmHeader) text(tag rpmTag) string { return at(h.texts(tag), 0) }

func (h rpmHeader) numbers(tag rpmTag) (values []int64) {
	data, valueType, count := h.find(tag)
	var width int
	switch valueType {
	case rpmInt16:
		width = 2
	case rpmInt32:
		width = 4
	case rpmInt64:
		width = 8
	default:
		return nil
	}
	count = min(count, len(data)/width)
	for stored := range slices.Chunk(data[:count*width], width) {
		var value int64
		for _, b := range stored {
			value = value<<8 | int64(b)
		}
		values = append(values, value)
	}
	return values
}

// at returns the zero value past the end of a list, since a damaged header's lists need not be of one length.
func at[T any](values []T, i int) (value T) {
	if i >= 0 && i < len(values) {
		return values[i]
	}
	return value
}
