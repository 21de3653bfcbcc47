package ceedump

import (
	"cmp"
	"iter"
	"slices"
)

// joinedAccounts is what a text shows once each failure is told only once.
type joinedAccounts struct {
	// incidents has the CEEDUMPs that show something, and the failures that have no CEEDUMP. None is empty.
	// They are in the text's order while accounts are added, and then in the report's.
	incidents []*incident
	// comparisons counts the threads and frames that accounts have been compared with.
	comparisons int
}

// These limits bound the work of joining. An account that is not joined because of one is a failure of its own, and so is never lost.
const (
	// maxNeighbours is how many of the nearest incidents an account is compared with. A job has at most 255 steps.
	maxNeighbours  = 512
	maxComparisons = 200_000_000
)

// joinAccounts adds each account to the failure that it tells of. An account that fits none becomes an incident.
// The accounts that say most come first, so that the others have something to be compared with.
func joinAccounts(all accounts) *joinedAccounts {
	j := &joinedAccounts{}
	for _, in := range all.ceedumps {
		j.addCEEDUMP(in)
	}
	for _, message := range all.located {
		j.addMessage(message)
	}
	j.addNotices(all.notices, bareMessage, consoleCondition)
	j.addSymptomDumps(all.symptomDumps, func(s *symptomAccount) bool { return !s.isEnding() })
	j.addNotices(all.notices, analyzerLine, regionAbendMessage, transactionAbendMessage, symptomList, stepEnd, dumpAttemptMessage)
	j.addSymptomDumps(all.symptomDumps, (*symptomAccount).isEnding)
	j.addNotices(all.notices, wrapperMessage)

	slices.SortStableFunc(j.incidents, func(a, b *incident) int { return cmp.Compare(a.teller, b.teller) })
	for i, in := range j.incidents {
		in.number = i + 1
	}
	return j
}

// indexAfter returns that of the first incident after a position in the text.
func (j *joinedAccounts) indexAfter(position int) int {
	index, _ := slices.BinarySearchFunc(j.incidents, position+1, func(in *incident, wanted int) int { return in.position - wanted })
	return index
}

func (j *joinedAccounts) addIncident(in *incident) {
	j.incidents = slices.Insert(j.incidents, j.indexAfter(in.position), in)
}

// threadsNear yields the threads of the incidents around an account, the nearest first. It skips those of another origin.
func (j *joinedAccounts) threadsNear(position int, from *origin) iter.Seq[*thread] {
	return func(yield func(*thread) bool) {
		after := j.indexAfter(position)
		before := after - 1
		for count := range min(maxNeighbours, len(j.incidents)) {
			var in *incident
			if takesAfter := before < 0 || count%2 == 0 && after < len(j.incidents); takesAfter {
				in = j.incidents[after]
				after++
			} else {
				in = j.incidents[before]
				before--
			}
			if in.differsFrom(from) {
				continue
			}
			for _, t := range in.threads {
				j.comparisons += 1 + len(t.frames) + len(t.conditions)
				if j.hasTooManyComparisons() || !yield(t) {
					return
				}
			}
		}
	}
}

func (j *joinedAccounts) hasTooManyComparisons() bool { return j.comparisons > maxComparisons }

// addLoneAccount makes an incident of an account that fits no other. Its thread has at most one frame.
func (j *joinedAccounts) addLoneAccount(c *condition, from origin, by teller) *thread {
	t := &thread{id: unnamedThreadID, conditions: []*condition{c}, related: c.related}
	t.takeFrameOf(c)
	in := &incident{origin: from, teller: by, position: c.position, storage: &storage{}}
	in.addThread(t)
	j.addIncident(in)
	return t
}

// takeFrameOf gives a failure that has no frame the one of an account, if that has one.
func (t *thread) takeFrameOf(c *condition) {
	if len(t.frames) == 0 && c.showsPlace() {
		c.frame.isException = true
		t.frames = []*frame{c.frame}
		t.originalCondition().frame = c.frame
	}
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
			j.comparisons += len(t.frames) + len(t.conditions)
			if j.hasTooManyComparisons() || !t.joinConditionBlock(block) {
				j.addLoneAccount(block, in.origin, byCEEDUMP)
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
	t.addRelated(block.related...)
	if block.showsLocation() {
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
		account.state = cmp.Or(account.state, known.state)
		t.conditions[slices.Index(t.conditions, known)] = account
	}
	account.moveTo(f)
	t.addRelated(account.related...)
	return true
}

// moveTo makes a traceback's frame the place of the condition, and adds to it what the account knows.
func (c *condition) moveTo(f *frame) {
	f.merge(c.frame)
	f.isException = true
	c.frame = f
}

func (j *joinedAccounts) addMessage(message *condition) {
	for t := range j.threadsNear(message.position, &origin{}) {
		if t.joinMessage(message) {
			return
		}
	}
	j.addLoneAccount(message, origin{}, byLocatedMessage)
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
