package report

// Operand is one that an instruction has in storage.
type Operand struct {
	Address Address `json:"address"`
	// Length is in bytes, and is left out if the instruction alone does not give it.
	Length int `json:"length,omitempty"`
	// Bytes are in hex, and are left out if the dump lacks them.
	Bytes string `json:"bytes,omitempty"`
	// NotPacked is set after a data exception, if the operand had to be packed decimal and is not.
	NotPacked NotPacked `json:"not_packed,omitempty"`
	// Text is what the bytes spell, if NotPacked is IsText.
	Text string `json:"text,omitempty"`
}

// NotPacked is what an operand holds in place of packed decimal.
type NotPacked string

// The values of NotPacked.
const (
	IsBlanks     NotPacked = "blanks"
	IsLowValues  NotPacked = "low-values"
	IsHighValues NotPacked = "high-values"
	// IsPackedBlanks is zeros with a sign of 4, which is what the PACK instruction makes of blanks.
	IsPackedBlanks NotPacked = "packed-blanks"
	IsText         NotPacked = "text"
	HasBadDigit    NotPacked = "bad-digit"
	HasBadSign     NotPacked = "bad-sign"
)
