package core

import (
	"cmp"
	"slices"
	"strings"

	"corestack/internal/memory"
	"corestack/internal/secret"
)

// Secrets says what to blank in a copy of a core: the environment's values, and the arguments that are plainly secret.
type Secrets struct {
	// Patches are the strings that the process started with, blanked, in the order of their addresses.
	Patches []memory.Block
	// NotedCommands replace the copies of the command line in the core's notes. Their addresses are offsets in the file.
	NotedCommands []memory.Block
	// Eraser finds the copies that the process made.
	Eraser *secret.Eraser
}

// Secrets returns those of the process. A report is made from the paths of its files and from its
// last message, and variables often hold parts of both. So only what is plainly secret is erased from the message, and nothing from the paths.
func (p *Process) Secrets(paths []string, message string) *Secrets {
	s := &Secrets{Eraser: secret.NewEraser()}
	arguments := p.argumentTexts()
	masked := secret.Mask(arguments)
	for i, argument := range p.Arguments {
		s.Patches = append(s.Patches, memory.Block{Start: argument.Start, Data: []byte(masked[i])})
	}
	// The note is the start of the command line, if the kernel wrote it.
	noted := secret.Mask([]string{p.Command})[0]
	if strings.HasPrefix(strings.Join(arguments, " "), p.Command) {
		noted = strings.Join(masked, " ")[:len(p.Command)]
	}
	for _, offset := range p.CommandOffsets {
		s.NotedCommands = append(s.NotedCommands, memory.Block{Start: offset, Data: []byte(noted)})
	}

	plainlySecret := secret.InArguments(arguments)
	for _, variable := range p.Environment {
		name, value, _ := strings.Cut(string(variable.Data), "=")
		s.Patches = append(s.Patches, memory.Block{Start: variable.Start, Data: []byte(name + "=" + secret.Stars(value))})
		if secret.IsSecretName(name) {
			plainlySecret = append(plainlySecret, value)
			continue
		}
		plainlySecret = append(plainlySecret, secret.InArguments([]string{value})...)
		// Word by word, so that a commit's message cannot blank a phrase of the runtime's own.
		for word := range strings.FieldsSeq(value) {
			s.Eraser.Add(word)
		}
	}
	s.Eraser.Spare(strings.Join(masked, " "))
	s.Eraser.Spare(message)
	for _, value := range plainlySecret {
		s.Eraser.Add(value)
	}
	for _, path := range paths {
		s.Eraser.Spare(path)
	}
	return s
}

// Patch blanks the part of the first strings that lies in block.
func (s *Secrets) Patch(block memory.Block) {
	first, _ := slices.BinarySearchFunc(s.Patches, block.Start, func(patch memory.Block, start uint64) int {
		return cmp.Compare(patch.Start+uint64(len(patch.Data)), start)
	})
	for _, patch := range s.Patches[first:] {
		if patch.Start >= block.Start+uint64(len(block.Data)) {
			break
		}
		block.Overwrite(patch)
	}
}
