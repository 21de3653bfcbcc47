package ceedump

import (
	"cmp"
	"slices"

	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
)

// A failure that is not read must not pass unnoticed, or a gate would let a new crash through behind a known one.

var statedFailures = newKeywordPattern(statedFailure, statedFailureKeywords)

// wrapperIDs are the messages that only pass on the failure that another message states.
var wrapperIDs = []string{le.Unhandled, "CEE0374C", "CEE3322C"}

// readCodes has the message ids and the abend codes of the accounts that were read.
// An account that lacks one is noted under the empty string.
type readCodes struct {
	ids    map[string]bool
	abends map[string]bool
}

func newReadCodes() readCodes {
	return readCodes{ids: map[string]bool{}, abends: map[string]bool{}}
}

func (r readCodes) addID(id string)          { r.ids[id] = true }
func (r readCodes) addAbend(abend mvs.Abend) { r.abends[abend.Code()] = true }

// explainsMessage reports whether a severe message can be that of a failure that was read.
func (r readCodes) explainsMessage(id string) bool {
	return r.ids[id] || slices.Contains(wrapperIDs, id)
}

// explainsAbend reports whether a step's abend is that of a failure that was read, or is how LE ends such a failure.
func (r readCodes) explainsAbend(code string) bool {
	hasAccountFromLE := len(r.ids) > 0
	if hasAccountFromLE && mvs.ParseAbend(code, "").IsFromLE() {
		return true
	}
	return r.abends[code]
}

// unreadInCutReports describes each CEEDUMP that is cut before it shows a failure.
// The leading one is left out, since the doubt on the first traceback says as much.
func unreadInCutReports(incidents []*incident, leading *incident) []string {
	var unread []string
	for _, in := range incidents {
		if in != leading && in.isCut() && !in.hasFailedThread() {
			unread = append(unread, "a CEEDUMP that ends before the thread that failed")
		}
	}
	return unread
}

// unreadPastLimit describes the accounts that were too many to read. It continues the warning about that limit.
func unreadPastLimit(b budget) []string {
	if !b.hasTooManyAccounts() {
		return nil
	}
	return []string{"one past that limit"}
}

// unreadSigns names the signs in a text that none of the failures which were read explains.
func unreadSigns(text string, read readCodes, failureCount int) []string {
	var unread []string
	note := func(name string) {
		if len(unread) < maxListed && !slices.Contains(unread, name) {
			unread = append(unread, name)
		}
	}
	counts := map[string]int{}
	for _, sign := range statedFailures.findAll(text, maxMatches) {
		id := sign.group("id")
		abend := stepAbendCode(sign)
		switch {
		case id != "":
			if !read.explainsMessage(id) {
				note(id)
			}
		case abend != "":
			if !read.explainsAbend(abend) {
				note("abend " + abend)
			}
		default:
			// The other signs share no detail with LE's account, but a failure gives at most one of each.
			name := sign.whole()
			counts[name]++
			if counts[name] > failureCount {
				note(name)
			}
		}
	}
	return unread
}

// stepAbendCode returns the code in a match of stepAbend, spelled like S0C4 or U4039. It is empty for any other sign.
func stepAbendCode(sign match) string {
	system := cmp.Or(sign.group("system450"), sign.group("system472"))
	switch system {
	case "":
		return ""
	case "000":
		return "U" + cmp.Or(sign.group("user450"), sign.group("user472"))
	}
	return "S" + system
}
