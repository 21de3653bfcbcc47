package triage

import (
	"slices"

	"corestack/internal/report"
)

// maxRelated bounds the groups that one lists.
const maxRelated = 8

// trait is something that related groups share: their kind, and two of their functions, or just the first.
type trait struct {
	kind       report.Kind
	one, other string
}

func traitsOf(g *report.Group) (traits []trait) {
	const mostFrames = 8
	if g.Report.Crash == nil {
		return nil
	}
	frames := g.Signature.Frames[:min(len(g.Signature.Frames), mostFrames)]
	for i, one := range frames {
		if i == 0 {
			traits = append(traits, trait{kind: g.Report.Crash.Kind, one: one})
		}
		for _, other := range frames[i+1:] {
			traits = append(traits, trait{kind: g.Report.Crash.Kind, one: min(one, other), other: max(one, other)})
		}
	}
	return traits
}

// relate links the groups that may be one bug, as when inlining or a tail call has taken a frame from one build.
func relate(groups []report.Group) {
	holders := map[trait][]report.SignatureID{}
	for i := range groups {
		for _, t := range traitsOf(&groups[i]) {
			if len(holders[t]) <= maxRelated {
				holders[t] = append(holders[t], groups[i].Signature.ID)
			}
		}
	}
	for i := range groups {
		g := &groups[i]
		for _, t := range traitsOf(g) {
			for _, id := range holders[t] {
				if id != g.Signature.ID && len(g.Related) < maxRelated && !slices.Contains(g.Related, id) {
					g.Related = append(g.Related, id)
				}
			}
		}
	}
}
