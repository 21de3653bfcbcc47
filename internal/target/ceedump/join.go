package ceedump

import (
	"cmp"
	"slices"

	"corestack/internal/format/mvs"
)

// joinedAccounts is what a text shows once each failure is told only once.
type joinedAccounts struct {
	// incidents has the CEEDUMPs that show something, and then the failures that have no CEEDUMP. None is empty.
	incidents []*incident
	// endingAbend is the abend with which LE ended the job after a failure, such as U4039. It is zero if the text has none.
	endingAbend mvs.Abend
}

// joinAccounts adds each account to the traceback of the same failure. An account that fits none becomes an incident.
func joinAccounts(ceedumps []*incident, messages, symptomDumps []*condition) *joinedAccounts {
	j := &joinedAccounts{}
	for _, in := range ceedumps {
		j.addCEEDUMP(in)
	}
	for _, message := range messages {
		j.addMessage(message)
	}
	j.addSymptomDumps(symptomDumps)
	return j
}

func (j *joinedAccounts) addIncident(in *incident) {
	j.incidents = append(j.incidents, in)
	in.number = len(j.incidents)
}

// addLoneAccount makes an incident of an account that fits no traceback. Its thread has at most one frame.
func (j *joinedAccounts) addLoneAccount(c *condition) {
	t := &thread{id: unnamedThreadID, conditions: []*condition{c}}
	if c.frame != nil {
		c.frame.isException = true
		t.frames = []*frame{c.frame}
	}
	in := &incident{}
	in.addThread(t)
	j.addIncident(in)
}

// addCEEDUMP leaves out the threads that show nothing, and the whole CEEDUMP if none is left.
func (j *joinedAccounts) addCEEDUMP(in *incident) {
	in.threads = slices.DeleteFunc(in.threads, (*thread).isEmpty)
	if len(in.threads) == 0 {
		return
	}
	for _, t := range in.threads {
		for _, block := range t.conditions {
			t.joinConditionBlock(block)
		}
	}
	j.addIncident(in)
}

// joinConditionBlock joins a block to its row. If the table lacks that row, the block's location becomes a frame.
func (t *thread) joinConditionBlock(block *condition) {
	if f := t.frameOf(block); f != nil {
		block.moveTo(f)
		return
	}
	hasLocation := block.frame.Offset != nil
	if hasLocation {
		block.frame.isException = true
		block.frame.MayFollowGap = len(t.frames) > 0
		t.frames = append(t.frames, block.frame)
	}
}

// moveTo makes a traceback's frame the place of the condition, and adds to it what the account knows.
func (c *condition) moveTo(f *frame) {
	f.merge(c.frame)
	f.isException = true
	c.frame = f
}

func (j *joinedAccounts) addMessage(message *condition) {
	for _, in := range j.incidents {
		for _, t := range in.threads {
			if t.joinMessage(message) {
				return
			}
		}
	}
	j.addLoneAccount(message)
}

// joinMessage adds what a run-time message says if it is of this thread's failure, and reports whether it is.
func (t *thread) joinMessage(message *condition) bool {
	f := t.frameOf(message)
	if f == nil {
		return false
	}
	i := slices.IndexFunc(t.conditions, func(c *condition) bool { return c.frame == f })
	switch {
	case i < 0:
		t.conditions = append(t.conditions, message)
	case t.conditions[i].contradicts(message):
		return false
	case t.conditions[i].isVague():
		t.conditions[i] = message
	}
	message.moveTo(f)
	t.hasMessage = true
	return true
}

// addSymptomDumps must come last, since it compares each symptom dump with all the other accounts.
func (j *joinedAccounts) addSymptomDumps(symptomDumps []*condition) {
	hasAccountFromLE := len(j.incidents) > 0
	known := j.conditions()
	// joinedDump has the symptom dump that was last joined to each condition.
	joinedDump := map[*condition]*condition{}
	for _, dump := range symptomDumps {
		i := slices.IndexFunc(known, func(c *condition) bool { return c.fitsSymptomDump(dump, joinedDump[c]) })
		switch {
		case i >= 0:
			known[i].abend = dump.abend // The symptom dump has the reason code, which a message may lack.
			joinedDump[known[i]] = dump
		case dump.abend.IsFromLE() && hasAccountFromLE:
			j.endingAbend = cmp.Or(j.endingAbend, dump.abend)
		default:
			j.addLoneAccount(dump)
			known = append(known, dump)
		}
	}
}

// threads lists the threads of all incidents, in order.
func (j *joinedAccounts) threads() []*thread {
	var threads []*thread
	for _, in := range j.incidents {
		threads = append(threads, in.threads...)
	}
	return threads
}

func (j *joinedAccounts) conditions() []*condition {
	var conditions []*condition
	for _, t := range j.threads() {
		conditions = append(conditions, t.conditions...)
	}
	return conditions
}
