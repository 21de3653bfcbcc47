package zosdump

import "corestack/internal/format/mvs"

// Boundaries that are the same on every system.
const (
	megabyte = 1 << 20
	// theLine is where 24-bit addresses end, and theBar where 31-bit ones do.
	theLine = 1 << 24
	theBar  = 1 << 31
	// lowestCommon64 is where the 64-bit common area starts if it has its greatest size.
	lowestCommon64 = 1 << 40
)

// privateAreas are the addresses at which each address space has storage of its own.
// One area follows the PSA. The other, the extended area, goes on past the bar.
type privateAreas struct {
	lowEnd        uint64
	extendedStart uint64
}

// smallestPrivateAreas are private however the system is set up.
var smallestPrivateAreas = privateAreas{lowEnd: megabyte, extendedStart: theBar - 16*megabyte}

// readPrivateAreas takes the boundaries from the GDA, if that is dumped and sound.
func (j *job) readPrivateAreas() privateAreas {
	gda := j.Pointer(j.fromPSA(psaCVT), cvtGDA)
	if !j.Is(gda, gdaID, "GDA ") {
		return smallestPrivateAreas
	}
	lowEnd := j.Pointer(gda, gdaPrivate) + j.Field(gda, gdaPrivateSize, 4)
	extendedStart := j.Pointer(gda, gdaExtended)
	extendedEnd := extendedStart + j.Field(gda, gdaExtendedSize, 4)

	lowIsSound := lowEnd >= megabyte && lowEnd < theLine
	extendedIsSound := extendedStart > theLine && extendedEnd == theBar
	if !lowIsSound || !extendedIsSound {
		return smallestPrivateAreas
	}
	return privateAreas{lowEnd: lowEnd, extendedStart: extendedStart}
}

func (a privateAreas) contains(address uint64) bool {
	inLow := address >= mvs.PSASize && address < a.lowEnd
	inExtended := address >= a.extendedStart && address < lowestCommon64
	return inLow || inExtended
}
