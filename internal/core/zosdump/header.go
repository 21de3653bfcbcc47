package zosdump

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"time"

	"corestack/internal/ebcdic"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// The fields of the header record, in BLSRPRD. Their offsets count the record's prefix.
const (
	headerDumpType      = 0x024 // PRD64DUMPT
	headerModule        = 0x040 // PRDMODNM, the module that wrote the dump
	headerClock         = 0x048 // PRDTODVL
	headerTitle         = 0x058 // PRDTITLE
	headerSystem        = 0x0cc // PRDSNAME
	headerPartialReason = 0x0e0 // PRDSDRSN
	headerVersion       = 0x104 // PRDPRODV
	headerRelease       = 0x106 // PRDPRODR
	headerPrimaryASID   = 0x1f4 // PRDPASID
	headerHomeASID      = 0x1f8 // PRDHASID
	headerSDWAASID      = 0x1fa // name not confirmed
	headerSDWA          = 0x1fc // name not confirmed

	titleSize         = 100
	partialReasonSize = 16
	// The version and the release have this many digits each.
	releaseDigits = 2
)

// The values of PRD64DUMPT.
const (
	typeStandAlone = 1
	typeSVC        = 2
	typeSYSMDUMP   = 3
	typeSLIP       = 4
)

// header is what a dump's header record says. It is all zero if the record is missing.
type header struct {
	report.ZOSDump
	// at is where the record lies.
	at location
	// homeASID, primaryASID and sdwaASID are those of the error. Each is zero if it is not stated.
	homeASID    owner
	primaryASID owner
	sdwaASID    owner
	// sdwa is the address of the SDWA, which has the state at the error.
	sdwa uint64
	// partialReason is why the system could not dump all that was asked for, or nil.
	partialReason []byte
}

func parseHeader(record []byte, at location, text *ebcdic.Table) header {
	if record == nil {
		return header{}
	}
	field := func(offset, size int) string { return text.Field(record[offset : offset+size]) }
	asid := func(offset int) owner { return owner(binary.BigEndian.Uint16(record[offset:])) }

	h := header{at: at}
	h.Type = dumpType(record[headerDumpType], field(headerModule, nameSize))
	h.Title = field(headerTitle, titleSize)
	h.System = field(headerSystem, nameSize)
	h.Release = formatRelease(field(headerVersion, releaseDigits), field(headerRelease, releaseDigits))
	h.Time = formatClock(binary.BigEndian.Uint64(record[headerClock:]))

	reason := record[headerPartialReason:][:partialReasonSize]
	if slices.ContainsFunc(reason, func(b byte) bool { return b != 0 }) {
		h.partialReason = reason
	}
	// A stand-alone dump is of the whole system, and its header has none of these fields.
	if h.Type != report.StandAloneDump {
		h.homeASID = asid(headerHomeASID)
		h.primaryASID = asid(headerPrimaryASID)
		h.sdwaASID = asid(headerSDWAASID)
		h.sdwa = mvs.Mode31.Address(uint64(binary.BigEndian.Uint32(record[headerSDWA:])))
	}
	return h
}

// dumpType is empty for a code that is not known.
func dumpType(code byte, module string) report.DumpType {
	switch code {
	case typeStandAlone:
		return report.StandAloneDump
	case typeSVC:
		return report.SVCDump
	case typeSYSMDUMP:
		// A transaction dump has the same code, and differs in the module that wrote it.
		if module == "IEAVTDMP" {
			return report.TransactionDump
		}
		return report.SYSMDUMP
	case typeSLIP:
		return report.SLIPDump
	}
	return ""
}

// formatRelease turns "02" and "05" into "2.5". It returns nothing unless both are positive numbers.
func formatRelease(versionText, releaseText string) string {
	// Text that is no number gives zero.
	version, _ := strconv.Atoi(versionText)
	release, _ := strconv.Atoi(releaseText)
	if version <= 0 || release <= 0 {
		return ""
	}
	return fmt.Sprintf("%d.%d", version, release)
}

// formatClock spells a value of the TOD clock, which counts 4096 to the microsecond from the start of 1900.
func formatClock(clock uint64) string {
	const ticksPerMicrosecond = 4096
	if clock == 0 {
		return ""
	}
	epoch := time.Date(1900, time.January, 1, 0, 0, 0, 0, time.UTC)
	elapsed := time.Duration(clock/ticksPerMicrosecond) * time.Microsecond
	return epoch.Add(elapsed).Format("2006-01-02T15:04:05")
}

// names reports whether the header gives this address space any part in the error.
func (h header) names(asid owner) bool {
	return asid == h.homeASID || asid == h.sdwaASID || asid == h.primaryASID
}

// sdwaOwner is the address space in which the SDWA lies. It is the home one unless the header says otherwise.
func (h header) sdwaOwner() owner {
	if h.sdwaASID != 0 {
		return h.sdwaASID
	}
	return h.homeASID
}

// contradicts reports whether two parts cannot be of one dump.
func (h header) contradicts(other header) bool {
	systemsDiffer := h.System != "" && other.System != "" && h.System != other.System
	homesDiffer := h.homeASID != 0 && other.homeASID != 0 && h.homeASID != other.homeASID
	return systemsDiffer || homesDiffer
}
