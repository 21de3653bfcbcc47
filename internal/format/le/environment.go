package le

import "corestack/internal/format/mvs"

// Fields of the 31-bit common anchor area (CAA).
const (
	caa31Level          = 0x2b0 // CEECAALEVEL
	caa31DummyDSA       = 0x2e0 // CEECAADDSA
	caa31Self           = 0x2fc // CEECAAPTR
	caa31StackDirection = 0x39d // CEECAA_STACKDIRECTION
	caa31HCOM           = 0x508 // CEECAAERRCM
	caa31OldHCOM        = 0x400 // the same, before z/OS 1.11
)

// Fields of the 64-bit CAA.
const (
	caa64CurrentCIB = 0x378
	caa64DummyDSA   = 0x380 // CEECAADDSA
	caa64EDB        = 0x388 // CEECAAEDB
	caa64Self       = 0x3a0
)

// Fields of the blocks that lead from a task to a CAA.
const (
	// anchorCAA is in the block that the TCB's anchor leads to, by way of one more pointer.
	anchorCAA = 0x20
	// laaLCA is in the library anchor area.
	laaLCA = 0x58
	// These two are in the library communication area.
	lcaCAA     = 0x08
	lcaSavedSP = 0x20
)

// Environment is a thread's CAA. A task can have a 31-bit one and a 64-bit one.
type Environment struct {
	Mode mvs.Mode
	CAA  uint64
	// DummyDSA lies beyond the oldest frame; zero if unknown.
	DummyDSA uint64
	// Down says that the thread last ran on its XPLINK stack.
	Down bool
	// SavedSP is R4 as a 64-bit thread left it to call the system; zero if unknown.
	SavedSP uint64
}

// Anchors are the pointers of a task that may lead to its environments.
type Anchors struct{ LAA, TCBAnchor, R12 uint64 }

// Environments returns those that the anchors lead to.
func Environments(s *mvs.Storage, anchors Anchors) []Environment {
	var found []Environment
	if env, ok := environment31(s, anchors); ok {
		found = append(found, env)
	}
	if env, ok := environment64(s, anchors.LAA); ok {
		found = append(found, env)
	}
	return found
}

func environment31(s *mvs.Storage, anchors Anchors) (Environment, bool) {
	anchorBlock := s.Pointer(anchors.TCBAnchor, 0)
	fromTCB := s.Pointer(anchorBlock, anchorCAA)
	fromR12 := mvs.Mode31.Address(anchors.R12)
	for _, caa := range [...]uint64{fromTCB, fromR12} {
		if isCAA(s, mvs.Mode31, caa, caa31Self) {
			return Environment{
				Mode:     mvs.Mode31,
				CAA:      caa,
				Down:     isOnDownStack(s, caa),
				DummyDSA: s.Pointer(caa, caa31DummyDSA),
			}, true
		}
	}
	return Environment{}, false
}

// isOnDownStack reads the stack direction of a 31-bit CAA. Those from before XPLINK have no such field.
func isOnDownStack(s *mvs.Storage, caa uint64) bool {
	const (
		levelWithXPLINK = 13
		directionDown   = 1
	)
	if s.Field(caa, caa31Level, 1) < levelWithXPLINK {
		return false
	}
	return s.Field(caa, caa31StackDirection, 1) == directionDown
}

func environment64(s *mvs.Storage, laa uint64) (Environment, bool) {
	lca := s.Field(laa, laaLCA, 8)
	caa := s.Field(lca, lcaCAA, 8)
	if !isCAA(s, mvs.Mode64, caa, caa64Self) {
		return Environment{}, false
	}
	return Environment{
		Mode:     mvs.Mode64,
		CAA:      caa,
		Down:     true,
		DummyDSA: s.Field(caa, caa64DummyDSA, 8),
		SavedSP:  s.Field(lca, lcaSavedSP, 8),
	}, true
}

// isCAA reports whether a block follows a CAA's eyecatcher, and has its own address in selfField.
func isCAA(s *mvs.Storage, mode mvs.Mode, caa, selfField uint64) bool {
	const eyecatcherDistance = 0x18
	if caa <= eyecatcherDistance || !s.Is(caa-eyecatcherDistance, 0, "CEECAA") {
		return false
	}
	return s.Address(mode, caa, selfField) == caa
}
