package ceedump

import (
	"cmp"
	"strings"
	"time"

	"corestack/internal/report"
)

// origin says where and when a failure happened. A field is zero if the text does not state it.
type origin struct {
	report.Occasion
	asid report.Address
	pid  uint64
	job  string
	// jobStep is the step that called a procedure, if Step is one of the procedure's.
	jobStep string
	// title and release are those of a CEEDUMP.
	title   string
	release string
}

// differsFrom reports whether two accounts are known to be from different places.
func (o *origin) differsFrom(other *origin) bool {
	return valuesDiffer(o.job, other.job) || valuesDiffer(o.asid, other.asid) || valuesDiffer(o.Transaction, other.Transaction) || o.stepDiffersFrom(other)
}

// stepDiffersFrom allows for an account that has only one of a step's two names.
func (o *origin) stepDiffersFrom(other *origin) bool {
	switch {
	case o.Step == "" || other.Step == "":
		return false
	case o.jobStep != "" && other.jobStep != "":
		return o.Step != other.Step || o.jobStep != other.jobStep
	}
	return o.Step != other.Step && o.Step != other.jobStep && o.jobStep != other.Step
}

// fillFrom adds what another account of the same failure states.
func (o *origin) fillFrom(other *origin) {
	o.asid = cmp.Or(o.asid, other.asid)
	o.job = cmp.Or(o.job, other.job)
	o.Transaction = cmp.Or(o.Transaction, other.Transaction)
	if o.Step == "" {
		o.Step = other.Step
		o.jobStep = other.jobStep
	}
	o.Time = cmp.Or(o.Time, other.Time)
	o.TimeOfDay = cmp.Or(o.TimeOfDay, other.TimeOfDay)
	if o.Time != "" {
		o.TimeOfDay = ""
	}
}

func (o *origin) setTime(when time.Time) {
	o.Time = when.Format("2006-01-02T15:04:05")
}

// timeOfDay returns an empty text unless it is given hours, minutes and seconds, with full stops or colons between them.
func timeOfDay(text string) string {
	when, err := time.Parse(time.TimeOnly, strings.ReplaceAll(text, ".", ":"))
	if err != nil {
		return ""
	}
	return when.Format(time.TimeOnly)
}

// parseASID returns zero unless a text has all four digits.
func parseASID(text string) report.Address {
	const digits = 4
	if len(text) != digits {
		return 0
	}
	return addressOrZero(text)
}
