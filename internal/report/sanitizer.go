package report

// Sanitizer is the verdict of a checker that was compiled into the program.
type Sanitizer struct {
	Tool SanitizerTool `json:"tool"`
	// Error is spelled as the tool does, such as heap-use-after-free.
	Error string `json:"error,omitempty"`
}

// SanitizerTool is named as in the compiler's -fsanitize.
type SanitizerTool string

// The values of SanitizerTool.
const (
	AddressSanitizer   SanitizerTool = "address"
	UndefinedSanitizer SanitizerTool = "undefined"
	ThreadSanitizer    SanitizerTool = "thread"
	LeakSanitizer      SanitizerTool = "leak"
	MemorySanitizer    SanitizerTool = "memory"
)
