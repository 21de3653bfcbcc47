package inspect

import (
	"corestack/internal/core/load"
	"corestack/internal/report"
	"corestack/internal/symbolize/expression"
	"corestack/internal/target"
	"corestack/internal/target/elf"
)

// Question is what `print` is asked.
type Question struct {
	Expressions []string
	// Frame is an index into a thread's frames, as a report has them. If it is nil, the blamed one is taken.
	Frame *int
}

// Print evaluates expressions in the core at path. It opens nothing unless they are all well formed.
func Print(path string, question Question, options target.Options) (values *report.Values, err error) {
	parsed := make([]expression.Expression, len(question.Expressions))
	for i, text := range question.Expressions {
		if parsed[i], err = expression.Parse(text); err != nil {
			return nil, report.Usage.Fail("%v; see `corestack print --help`", err)
		}
	}
	options.Details.Values = true
	options.Brief = options.Thread == ""
	err = target.WithFile(path, &options, func(file *load.File) error {
		if file.Kind != load.ELF {
			return wrongKind(file, "is from z/OS, and describes no variables; use `corestack read` to see its storage")
		}
		return elf.WithCore(file, options, func(core *elf.Core) error {
			values, err = core.Evaluate(parsed, question.Frame)
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	for i, text := range question.Expressions {
		values.Values[i].Expression = text
	}
	return values, nil
}
