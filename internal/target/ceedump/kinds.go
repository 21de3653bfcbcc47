package ceedump

import "sync"

// kind is one kind of message. A message runs from its heading to the next heading of any kind.
type kind struct {
	heading *keywordPattern
	// read is nil for a heading that serves only to end the message before it.
	read func(*parser, message)
	// provesFailure says that the heading shows a failure or a dump, whether or not the rest can be read.
	provesFailure bool
	// isTable says that the reader takes all of the message, however long, and looks for the rows of a traceback itself.
	isTable bool
	// isLocation says that the message goes on from the one before it, and tells where that was issued.
	isLocation bool
	// staysInBlock says that the message can stand inside a condition block, and so does not end one.
	staysInBlock bool
}

// message is one of any kind.
type message struct {
	heading match
	// text starts with the heading, and body is what follows that.
	text string
	body string
}

// kinds lists every kind of message. Where two headings match at one place, the earlier in this list is taken.
var kinds = []kind{
	// The outline of a CEEDUMP.
	{heading: pageHeading, read: (*parser).readFirstPage, provesFailure: true},
	{heading: newKeywordPattern(`CEE3845I`, "CEE3845I"), read: (*parser).readReportStart, provesFailure: true},
	{heading: newKeywordPattern(reportEndID, reportEndID), read: (*parser).readReportEnd},
	{heading: newKeywordPattern(`Information for enclave`, "INFORMATION"), read: (*parser).readEnclaveStart},
	{heading: newKeywordPattern(`Information for thread`, "INFORMATION"), read: (*parser).readThreadStart},
	{heading: routineHeading, read: (*parser).readSavedRegisters},
	{heading: errnoLine, read: (*parser).readErrno},
	{heading: storageMark, read: (*parser).readStorageMark},

	// Its tracebacks.
	{heading: newKeywordPattern(`DSA Addr Program Unit`, "DSA"), read: (*parser).readSingleTable, isTable: true, provesFailure: true},
	{heading: newKeywordPattern(`DSA DSA Addr`, "DSA"), read: (*parser).readAddressTable, isTable: true, provesFailure: true},
	{heading: newKeywordPattern(`DSA Entry Program Unit`, "DSA"), read: (*parser).readPathTable, isTable: true},
	{heading: newKeywordPattern(`DSA Entry E Offset`, "DSA"), read: (*parser).readEntryTable, isTable: true, provesFailure: true},
	{heading: newKeywordPattern(`Traceback:`, "TRACEBACK:"), read: (*parser).readUntitledTable, isTable: true},
	{heading: newKeywordPattern(
		`PL/I Task Traceback:|Condition Information for Active Routines|Fully Qualified Names|Parameters, Registers|Control Blocks|Run-Time Options`,
		"PL/I CONDITION FULLY PARAMETERS CONTROL RUN-TIME",
	)},

	// Its condition blocks.
	{heading: newKeywordPattern(`Condition Information for`, "CONDITION"), read: (*parser).readBlockHeading},
	{heading: labelledCondition, read: (*parser).readLabelledCondition, staysInBlock: true},
	{heading: blockLocation, read: (*parser).readBlockLocation, staysInBlock: true, isLocation: true},
	{heading: newKeywordPattern(`Machine State:`, "MACHINE"), read: (*parser).readMachineState, staysInBlock: true},

	// The messages of LE and its languages.
	{heading: consoleHeading, read: (*parser).readConsoleCondition, provesFailure: true},
	{heading: dumpAttempt, read: (*parser).readDumpAttempt, provesFailure: true},
	{heading: runtimeMessage, read: (*parser).readRuntimeMessage, staysInBlock: true},
	{heading: newKeywordPattern(`From (?:compile unit|entry point)\s`, "FROM"), read: (*parser).readLocation, isLocation: true},

	// The system's.
	{heading: symptomDumpHeading, read: (*parser).readSymptomDump, provesFailure: true},
	{heading: stepEndHeading, read: (*parser).readStepEnd, provesFailure: true},
	{heading: listingPageHeading, read: (*parser).readListingPage},
	{heading: listingCompletion, read: (*parser).readListingStart, provesFailure: true},

	// Those of CICS, Fault Analyzer and IPCS.
	{heading: transactionAbend, read: (*parser).readTransactionAbend, provesFailure: true},
	{heading: regionAbend, read: (*parser).readRegionAbend, provesFailure: true},
	{heading: analyzerSummary, read: (*parser).readAnalyzerSummary, provesFailure: true},
	{heading: symptomString, read: (*parser).readSymptomString, provesFailure: true},
	{heading: ipcsReport, read: (*parser).readIPCSReport},
}

// headings finds the headings of all kinds. The index that it gives is one into kinds.
var headings = sync.OnceValue(func() *searcher {
	return newSearcher(headingsOf(func(kind) bool { return true }))
})

func headingsOf(isWanted func(kind) bool) []*keywordPattern {
	var patterns []*keywordPattern
	for _, k := range kinds {
		if isWanted(k) {
			patterns = append(patterns, k.heading)
		}
	}
	return patterns
}
