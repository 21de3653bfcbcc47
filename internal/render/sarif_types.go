package render

import "corestack/internal/report"

// These are the parts of SARIF 2.1.0 that are written, under the specification's names.

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations"`
	Results     []sarifResult     `json:"results"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID               string       `json:"id"`
	ShortDescription sarifMessage `json:"shortDescription"`
	FullDescription  sarifMessage `json:"fullDescription"`
	Help             sarifMessage `json:"help"`
}

type sarifInvocation struct {
	ExecutionSuccessful bool                `json:"executionSuccessful"`
	Notifications       []sarifNotification `json:"toolExecutionNotifications,omitempty"`
}

type sarifLevel string

const (
	sarifError   sarifLevel = "error"
	sarifWarning sarifLevel = "warning"
	sarifNote    sarifLevel = "note"
)

type sarifNotification struct {
	Level   sarifLevel   `json:"level"`
	Message sarifMessage `json:"message"`
}

type sarifMessage struct {
	Text string `json:"text"`
}

type sarifResult struct {
	RuleID          string            `json:"ruleId"`
	RuleIndex       int               `json:"ruleIndex"`
	Level           sarifLevel        `json:"level"`
	Message         sarifMessage      `json:"message"`
	Locations       []sarifLocation   `json:"locations"`
	Fingerprints    sarifFingerprints `json:"partialFingerprints"`
	OccurrenceCount int               `json:"occurrenceCount,omitempty"`
	Stacks          []sarifStack      `json:"stacks,omitempty"`
	CodeFlows       []sarifCodeFlow   `json:"codeFlows,omitempty"`
}

type sarifFingerprints struct {
	ID    report.SignatureID `json:"signature/v1,omitempty"`
	Place string             `json:"place/v1,omitempty"`
	// LineHash is the only one that GitHub reads. Left to itself, it would take two bugs on one line for one.
	LineHash string `json:"primaryLocationLineHash"`
}

type sarifLocation struct {
	Physical *sarifPhysicalLocation `json:"physicalLocation,omitempty"`
	Logical  []sarifLogicalLocation `json:"logicalLocations,omitempty"`
	Message  sarifMessage           `json:"message,omitzero"`
}

type sarifPhysicalLocation struct {
	Artifact sarifArtifact `json:"artifactLocation"`
	Region   sarifRegion   `json:"region"`
}

type sarifArtifact struct {
	URI  string `json:"uri"`
	Base string `json:"uriBaseId,omitempty"`
}

type sarifRegion struct {
	StartLine int `json:"startLine"`
}

type sarifLogicalLocation struct {
	Name string `json:"fullyQualifiedName"`
	Kind string `json:"kind"`
}

type sarifStack struct {
	Message sarifMessage `json:"message"`
	Frames  []sarifStep  `json:"frames"`
}

type sarifCodeFlow struct {
	ThreadFlows []sarifThreadFlow `json:"threadFlows"`
}

type sarifThreadFlow struct {
	Locations []sarifStep `json:"locations"`
}

// sarifStep is a stackFrame or a threadFlowLocation.
type sarifStep struct {
	Location sarifLocation `json:"location"`
	Module   string        `json:"module,omitempty"`
}
