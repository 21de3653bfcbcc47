package triage

import (
	"iter"
	"slices"

	"corestack/internal/report"
)

// placeList has places of one signature. One program on z/OS can have thousands, so a long list is indexed.
type placeList struct {
	places []report.Place
	// holders has the numbers of the places that have a part, or that lack it. It is nil for a short list.
	holders map[placePart][]int
}

type placePart struct {
	which int
	// value is empty where the part is not known.
	value string
}

func (l *placeList) add(place report.Place) {
	const longestUnindexed = 16
	l.places = append(l.places, place)
	switch {
	case l.holders != nil:
		l.index(len(l.places) - 1)
	case len(l.places) > longestUnindexed:
		l.holders = map[placePart][]int{}
		for number := range l.places {
			l.index(number)
		}
	}
}

func (l *placeList) index(number int) {
	for which, value := range l.places[number].Parts() {
		part := placePart{which: which, value: value}
		l.holders[part] = append(l.holders[part], number)
	}
}

// fitting yields, in no set order, the numbers of the places that are not known to differ from one.
func (l *placeList) fitting(place report.Place) iter.Seq[int] {
	return func(yield func(int) bool) {
		for number := range l.candidates(place) {
			if !l.places[number].Differs(place) && !yield(number) {
				return
			}
		}
	}
}

// candidates goes by the part of a place that rules out the most.
func (l *placeList) candidates(place report.Place) iter.Seq[int] {
	var fewest [][]int
	count := len(l.places)
	for which, value := range place.WithoutSpareOffset().Parts() {
		same := l.holders[placePart{which: which, value: value}]
		unknown := l.holders[placePart{which: which}]
		if l.holders != nil && value != "" && len(same)+len(unknown) < count {
			fewest = [][]int{same, unknown}
			count = len(same) + len(unknown)
		}
	}
	if fewest != nil {
		return slices.Values(slices.Concat(fewest...))
	}
	return func(yield func(int) bool) {
		for number := range l.places {
			if !yield(number) {
				return
			}
		}
	}
}

// placesByID has the places of many signatures.
type placesByID map[report.SignatureID]*placeList

func (p placesByID) add(id report.SignatureID, place report.Place) {
	if p[id] == nil {
		p[id] = &placeList{}
	}
	p[id].add(place)
}

// has reports whether an id has a place that is not known to differ from this one.
func (p placesByID) has(id report.SignatureID, place report.Place) bool {
	if p[id] == nil {
		return false
	}
	for range p[id].fitting(place) {
		return true
	}
	return false
}
