package triage

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"corestack/internal/report"
)

func TestTheIndexOfPlacesLosesNone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	part := func() string { return []string{"", "a", "b", "c"}[random.IntN(4)] }
	anyPlace := func() report.Place {
		return report.Place{File: part(), Parameters: part(), Statement: part(), Offset: part(), Build: part()}
	}
	var list placeList
	for range 200 {
		list.add(anyPlace())
		place := anyPlace()
		var want []int
		for number, listed := range list.places {
			if !listed.Differs(place) {
				want = append(want, number)
			}
		}
		expectAll(t, fmt.Sprint("those that fit ", place), slices.Sorted(list.fitting(place)), want)
	}
}

func TestAPlaceIsComparedWithFewOthers(t *testing.T) {
	at := func(statement int) report.Place {
		return report.Place{File: "PAYROLL", Statement: strconv.Itoa(statement)}
	}
	var list placeList
	for statement := range 1000 {
		list.add(at(statement))
	}
	expectAll(t, "the candidates for a listed place", slices.Collect(list.candidates(at(7))), []int{7})
	expectAll(t, "those for another", slices.Collect(list.candidates(at(1000))), nil)
}
