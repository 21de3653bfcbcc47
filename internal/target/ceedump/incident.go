package ceedump

import (
	"slices"

	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// incident is one CEEDUMP, or one failure that has no CEEDUMP. Users see it as a "report".
type incident struct {
	origin
	threads []*thread
	// number counts the incidents from 1. It is set once the accounts are joined.
	number int

	// hasFirstPage says that the heading of page 1 was seen.
	hasFirstPage bool
	// announcesFailure says that the title in that heading tells of an unhandled condition.
	announcesFailure bool
	// These say that the messages CEE3845I and CEE3846I were seen. Old releases print neither.
	hasStartMessage bool
	hasEndMessage   bool
	// teller says whose account the incident began with.
	teller teller
	// position is that account's number among the text's messages.
	position int

	storage *storage
	// errnos are by LE's id for the thread.
	errnos map[report.ThreadID]errno
}

// teller is a source of accounts. The failures of a text are reported in this order, so that the best described one leads.
type teller int

const (
	byCEEDUMP teller = iota
	byLocatedMessage
	bySymptomDump
	byNotice
)

// errno is what the last call that failed left behind. Either part may be nil.
type errno struct {
	number *int
	reason *report.Address
}

func newCEEDUMP() *incident { return &incident{storage: &storage{}} }

func (in *incident) addThread(t *thread) {
	t.incident = in
	in.threads = append(in.threads, t)
}

func (in *incident) isEmpty() bool {
	return !slices.ContainsFunc(in.threads, func(t *thread) bool { return !t.isEmpty() })
}

func (in *incident) hasFailedThread() bool {
	return slices.ContainsFunc(in.threads, (*thread).failed)
}

// isSnapshot reports whether a CEEDUMP's title shows that the program asked for it.
func (in *incident) isSnapshot() bool { return in.hasFirstPage && !in.announcesFailure }

// isCut reports whether a CEEDUMP is known to lack its end.
func (in *incident) isCut() bool {
	if in.hasEndMessage {
		return false
	}
	if in.hasStartMessage {
		return true
	}
	return in.announcesFailure && !in.hasFailedThread()
}

// endsBeforeTraceback reports whether a CEEDUMP starts, shows nothing, and has no end.
func (in *incident) endsBeforeTraceback() bool {
	hasStart := in.hasFirstPage || in.hasStartMessage
	return hasStart && !in.hasEndMessage && in.isEmpty()
}

// unnamedThreadID is the id of a thread for which the text gives none.
const unnamedThreadID report.ThreadID = "1"

// thread is one traceback, with the conditions that it shows. Frames and conditions are both listed newest first.
type thread struct {
	incident *incident
	id       report.ThreadID
	// printedID is LE's id for the thread, even if the thread goes by its TCB.
	printedID  report.ThreadID
	enclave    string
	frames     []*frame
	conditions []*condition
	// lastAddressed is the highest frame number in the table of addresses.
	lastAddressed int
	// hasMessage says that a run-time message tells of the thread's failure too.
	hasMessage bool
	// endingDumps are the symptom dumps of LE's own abends that the thread's failure accounts for.
	endingDumps []*symptomAccount
	// ending is the abend with which LE ended the thread, such as U4039. It is zero unless the text shows that it is this thread's.
	ending mvs.Abend
	// firstNotice is the notice that the failure is known from, or nil if a fuller account tells of it.
	firstNotice *notice
	// notices are those that the failure accounts for.
	notices []*claim
	// related has the messages that stand next to the failure's own.
	related []report.Message
	// routinesListed counts the frames up to the last whose registers were listed.
	routinesListed int
	// rightHalves counts the frames up to the last that was given the right half of its row.
	rightHalves int
}

// hasTable reports whether the thread's frames are rows of a traceback.
func (t *thread) hasTable() bool { return len(t.frames) > 0 && t.frames[0].number > 0 }

// isFromLE reports whether LE tells of the thread's failure.
func (t *thread) isFromLE() bool {
	if n := t.firstNotice; n != nil {
		return n.kind == bareMessage || n.kind == consoleCondition || n.kind == wrapperMessage
	}
	return t.incident.teller != bySymptomDump
}

// addRelated keeps the first few messages, each once.
func (t *thread) addRelated(messages ...report.Message) {
	for _, m := range messages {
		if len(t.related) < maxRelated && !slices.Contains(t.related, m) {
			t.related = append(t.related, m)
		}
	}
}

func (t *thread) isEmpty() bool { return len(t.frames) == 0 && len(t.conditions) == 0 }

func (t *thread) failed() bool {
	return len(t.conditions) > 0 || slices.ContainsFunc(t.frames, func(f *frame) bool { return f.isException })
}

// lastNumber returns the number of the oldest frame so far, or zero if there is no frame.
func (t *thread) lastNumber() int {
	if len(t.frames) == 0 {
		return 0
	}
	return t.frames[len(t.frames)-1].number
}

// nextNumber returns the number that the next row has if none is lost.
func (t *thread) nextNumber() int { return t.lastNumber() + 1 }

// isPastEntries reports whether the thread's table of entries is known to have ended, since what LE prints after it was read.
func (t *thread) isPastEntries() bool {
	return len(t.frames) > 0 && (t.lastAddressed > 0 || len(t.conditions) > 0)
}

// mayLackRows reports whether the thread's table has a gap, or may not reach the bottom of the stack.
func (t *thread) mayLackRows() bool {
	return !t.hasOldestFrame() || slices.ContainsFunc(t.frames, func(f *frame) bool { return f.MayFollowGap })
}

// frameNumbered returns nil if the thread has no such frame.
func (t *thread) frameNumbered(number int) *frame {
	i, found := slices.BinarySearchFunc(t.frames, number, func(f *frame, wanted int) int { return f.number - wanted })
	if !found {
		return nil
	}
	return t.frames[i]
}

// originalCondition returns the oldest condition, which the others arose from.
// Where the text states none, the result has only the oldest frame whose status is Exception, if any.
func (t *thread) originalCondition() *condition {
	if len(t.conditions) > 0 {
		return t.conditions[len(t.conditions)-1]
	}
	for _, f := range slices.Backward(t.frames) {
		if f.isException {
			return &condition{frame: f}
		}
	}
	return &condition{}
}
