package ceedump

import "strings"

// notice is an account that states a failure without a place in LE's terms, so that only its cause and its origin can be compared.
// It has a frame if it gives an address or an offset of its own.
type notice struct {
	*condition
	kind   noticeKind
	origin origin
	// id is that of the notice's own message, where one failure can give several of a kind with different ids.
	id string
	// program is the name of a routine, a compile unit or a load module that was running, or is empty.
	program string
}

// noticeKind says how a notice is joined. The kinds that say most about a failure come first.
type noticeKind int

// The kinds of notice. The first two are LE's own.
const (
	bareMessage noticeKind = iota
	consoleCondition
	analyzerLine
	regionAbendMessage
	transactionAbendMessage
	symptomList
	// stepEnd is for IEF450I and IEF472I, which tell of the same event.
	stepEnd
	dumpAttemptMessage
	// wrapperMessage is for the messages of LE that only pass on the failure that another states.
	wrapperMessage
)

// wrapperIDs are those messages.
var wrapperIDs = []string{"CEE0198S", "CEE3322C"}

// isPrintedTwice reports whether a text often has the same notice more than once.
// JES keeps what goes to the console both in its log and among the job's messages, and IPCS lists a symptom twice.
func (k noticeKind) isPrintedTwice() bool {
	return k == consoleCondition || k == stepEnd || k == dumpAttemptMessage || k == symptomList
}

func (p *parser) addNotice(n *notice) {
	if !p.budget.allowAccount() {
		return
	}
	n.position = p.position
	if n.kind == bareMessage {
		n.id = n.condition.id
	}
	for _, id := range wrapperIDs {
		if n.id == id {
			n.kind = wrapperMessage
		}
	}
	p.notices = append(p.notices, n)
}

// sentenceOf returns the first sentence of a message, on one line. If no full stop ends it, it has the words up to the next message.
func sentenceOf(text string) string {
	const maxLength = 250
	words := collapseBlanks(firstBytes(text, maxMessageSpan))
	if end := strings.Index(words, ". "); end >= 0 {
		words = words[:end+len(".")]
	}
	return strings.ToValidUTF8(firstBytes(words, maxLength), "")
}
