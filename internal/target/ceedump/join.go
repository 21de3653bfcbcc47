package ceedump

import "slices"

// joinedAccounts is what a text shows once each failure is told only once.
type joinedAccounts struct {
	// incidents has the CEEDUMPs that show something, and then the failures that have no CEEDUMP. None is empty.
	incidents []*incident
}

// joinAccounts adds each account to the traceback of the same failure. An account that fits none becomes an incident.
func joinAccounts(ceedumps []*incident, messages []*condition, symptomDumps []*symptomAccount) *joinedAccounts {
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
func (j *joinedAccounts) addLoneAccount(c *condition, from origin) *thread {
	t := &thread{id: unnamedThreadID, conditions: []*condition{c}}
	if c.showsPlace() {
		c.frame.isException = true
		t.frames = []*frame{c.frame}
	}
	in := &incident{origin: from}
	in.addThread(t)
	j.addIncident(in)
	return t
}

// addCEEDUMP leaves out the threads that show nothing, and the whole CEEDUMP if none is left.
func (j *joinedAccounts) addCEEDUMP(in *incident) {
	in.threads = slices.DeleteFunc(in.threads, (*thread).isEmpty)
	if len(in.threads) == 0 {
		return
	}
	j.addIncident(in)
	for _, t := range in.threads {
		blocks := t.conditions
		t.conditions = nil
		for _, block := range blocks {
			if !t.joinConditionBlock(block) {
				j.addLoneAccount(block, in.origin)
			}
		}
	}
}

// joinConditionBlock adds a block if it is of this thread's failure, and reports whether it is.
// If the table lacks the block's row, the block's location becomes a frame.
func (t *thread) joinConditionBlock(block *condition) bool {
	if f := t.frameOf(block); f != nil {
		return t.joinAt(f, block, t.takesBlockAt)
	}
	if !t.takesBlockWithoutRow(block) {
		return false
	}
	t.conditions = append(t.conditions, block)
	hasLocation := block.frame.Offset != nil
	if hasLocation {
		block.frame.isException = true
		block.frame.MayFollowGap = len(t.frames) > 0
		t.frames = append(t.frames, block.frame)
	}
	return true
}

// joinAt adds an account at its frame, unless it is of another failure, and reports whether it did.
// takesAt decides that for a frame that has no condition yet.
func (t *thread) joinAt(f *frame, account *condition, takesAt func(*condition, *frame) bool) bool {
	known := t.conditionAt(f)
	switch {
	case known == nil:
		if !takesAt(account, f) {
			return false
		}
		t.conditions = append(t.conditions, account)
	case known.contradicts(account):
		return false
	case known.isVague():
		t.conditions[slices.Index(t.conditions, known)] = account
	}
	account.moveTo(f)
	return true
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
	j.addLoneAccount(message, origin{})
}

// joinMessage adds what a run-time message says if it is of this thread's failure, and reports whether it is.
func (t *thread) joinMessage(message *condition) bool {
	f := t.frameOf(message)
	if f == nil || !t.joinAt(f, message, t.takesMessageAt) {
		return false
	}
	t.hasMessage = true
	return true
}

// threads lists the threads of all incidents, in order.
func (j *joinedAccounts) threads() []*thread {
	var threads []*thread
	for _, in := range j.incidents {
		threads = append(threads, in.threads...)
	}
	return threads
}

// failures lists the threads that failed, in order. There are no more than maxAccounts, since each is compared with every sign.
func (j *joinedAccounts) failures() []*thread {
	var failures []*thread
	for _, t := range j.threads() {
		hasFailed := t.failed() || t.ending.Occurred()
		if hasFailed && len(failures) < maxAccounts {
			failures = append(failures, t)
		}
	}
	return failures
}
