package render

import "corestack/internal/report"

// frameCache spells each distinct frame once. It leaves out a z/OS frame's DSA, which no other frame has.
type frameCache struct {
	spell     func(*report.Frame) string
	byPointer map[*report.Frame]string
	byValue   map[report.Frame]string
}

func newFrameCache(spell func(*report.Frame) string) frameCache {
	return frameCache{spell: spell, byPointer: map[*report.Frame]string{}, byValue: map[report.Frame]string{}}
}

func (c frameCache) text(frame *report.Frame) string {
	if frame.DSA == nil {
		text := c.byPointer[frame]
		if text == "" {
			text = c.spell(frame)
			c.byPointer[frame] = text
		}
		return text
	}
	rest := *frame
	rest.DSA = nil
	if frame.Method == report.ByReport {
		return c.spell(&rest) // the frames of a text share nothing, so none would be found again
	}
	text := c.byValue[rest]
	if text == "" {
		text = c.spell(new(rest))
		c.byValue[rest] = text
	}
	return text
}
