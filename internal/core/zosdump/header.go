package zosdump

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strconv"
	"time"

	"corestack/internal/ebcdic"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// header is what a dump's header record says. It is all zero if the record is missing.
type header struct {
	report.ZOSDump
	// asids are those of the error, likeliest first.
	asids    []owner
	sdwaASID owner
	sdwa     uint64
	// partial is why the system could not dump all that was asked for.
	partial []byte
}

func parseHeader(record []byte, text *ebcdic.Table) header {
	var h header
	if record == nil {
		return h
	}
	field := func(offset, size int) string { return text.Field(record[offset : offset+size]) }
	asid := func(offset int) owner { return owner(binary.BigEndian.Uint16(record[offset:])) }

	h.Type = map[byte]report.DumpType{1: report.StandAloneDump, 2: report.SVCDump, 3: report.SYSMDUMP, 4: report.SLIPDump}[record[0x24]]
	if h.Type == report.SYSMDUMP && field(0x40, 8) == "IEAVTDMP" {
		h.Type = report.TransactionDump
	}
	h.Title, h.System = field(0x58, 100), field(0xcc, 8)
	version, _ := strconv.Atoi(field(0x104, 2))
	if release, _ := strconv.Atoi(field(0x106, 2)); version > 0 && release > 0 {
		h.Release = fmt.Sprintf("%d.%d", version, release)
	}
	if clock := binary.BigEndian.Uint64(record[0x48:]); clock != 0 {
		const microsecondShift = 12
		epoch := time.Date(1900, time.January, 1, 0, 0, 0, 0, time.UTC)
		h.Time = epoch.Add(time.Duration(clock>>microsecondShift) * time.Microsecond).Format("2006-01-02T15:04:05")
	}
	if reason := record[0xe0:0xf0]; bytes.Count(reason, []byte{0}) < len(reason) {
		h.partial = reason
	}
	if h.Type != report.StandAloneDump {
		const home, primary = 0x1f8, 0x1f4
		h.sdwaASID, h.sdwa = asid(0x1fa), mvs.Mode31.Address(uint64(binary.BigEndian.Uint32(record[0x1fc:])))
		h.asids = []owner{asid(home), h.sdwaASID, asid(primary)}
	}
	return h
}

// contradicts reports whether two parts cannot be of one dump.
func (h header) contradicts(other header) bool {
	if h.System != "" && other.System != "" && h.System != other.System {
		return true
	}
	return h.asids != nil && other.asids != nil && h.asids[0] != 0 && other.asids[0] != 0 && h.asids[0] != other.asids[0]
}
