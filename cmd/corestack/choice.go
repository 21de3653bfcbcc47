package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choice is a flag that takes one of a few words.
type choice[T ~string] struct {
	value *T
	words []string
}

// addChoice makes the first word the default, and lists them all in the help and for a shell's completion.
func addChoice[T ~string](command *cobra.Command, value *T, name, usage string, allowed ...T) {
	c := choice[T]{value: value}
	for _, word := range allowed {
		c.words = append(c.words, string(word))
	}
	*value = allowed[0]
	command.Flags().Var(c, name, usage+": "+strings.Join(c.words, ", "))
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(c.words, cobra.ShellCompDirectiveNoFileComp)) // the flag is new
}

func (c choice[T]) String() string { return string(*c.value) }

func (choice[T]) Type() string { return "word" }

func (c choice[T]) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return errors.New("use " + strings.Join(c.words, "|"))
	}
	*c.value = T(word)
	return nil
}
