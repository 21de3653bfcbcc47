package report

// ZOSDump holds the fields of a Dump that only z/OS has.
type ZOSDump struct {
	Type    DumpType `json:"type,omitempty"`
	Title   string   `json:"title,omitempty"`
	System  string   `json:"system,omitempty"`
	Release string   `json:"release,omitempty"`
	Occasion
	AddressSpace
	// OtherSpaces are in the dump too.
	OtherSpaces []AddressSpace `json:"other_spaces,omitempty"`
}

// Occasion says when, and in which part of a job's work, a dump was taken.
type Occasion struct {
	// Time is by the system's clock, with no zone. TimeOfDay stands in for it where a text has no date that can be relied on.
	Time      string `json:"time,omitempty"`
	TimeOfDay string `json:"time_of_day,omitempty"`
	JobID     string `json:"job_id,omitempty"`
	Step      string `json:"step,omitempty"`
	// Transaction and Task are CICS's.
	Transaction string `json:"transaction,omitempty"`
	Task        string `json:"task,omitempty"`
}

// AddressSpace is one job in a z/OS dump.
type AddressSpace struct {
	ASID Address `json:"asid,omitempty"`
	Job  string  `json:"job,omitempty"`
}

// DumpType is the service that wrote a z/OS dump.
type DumpType string

// The values of DumpType.
const (
	StandAloneDump  DumpType = "stand-alone"
	SVCDump         DumpType = "svc"
	SYSMDUMP        DumpType = "sysmdump"
	TransactionDump DumpType = "tdump"
	SLIPDump        DumpType = "slip"
)

// Abend is a z/OS completion code.
type Abend struct {
	Code    string   `json:"abend,omitempty"`
	Reason  *Address `json:"reason,omitempty"`
	Meaning string   `json:"meaning,omitempty"`
}

// ZOSThread holds the fields of a thread that only z/OS has.
type ZOSThread struct {
	// Abend and Condition are set on every task that failed.
	Abend         string         `json:"abend,omitempty"`
	Condition     string         `json:"condition,omitempty"`
	RegistersFrom RegisterSource `json:"registers_from,omitempty"`
	// WaitsIn is the system call that the first frame made.
	WaitsIn string `json:"waits_in,omitempty"`
	// Report counts from 1, in a text that holds several.
	Report int `json:"report,omitempty"`
	// Errno and Errnojr, the reason for it, are as the thread's last failed call left them.
	Errno   *int     `json:"errno,omitempty"`
	Errnojr *Address `json:"errnojr,omitempty"`
	// RelatedMessages stand next to the failure's own in a text, and often say why it happened.
	RelatedMessages []Message `json:"related_messages,omitempty"`
}

// Message is one that z/OS printed.
type Message struct {
	ID   string `json:"id"`
	Text string `json:"text,omitempty"`
}

// RegisterSource is the control block that held a task's registers.
type RegisterSource string

// The values of RegisterSource.
const (
	FromRTM2WA       RegisterSource = "rtm2wa"
	FromSDWA         RegisterSource = "sdwa"
	FromTCB          RegisterSource = "tcb"
	FromRequestBlock RegisterSource = "request-block"
	FromLinkageStack RegisterSource = "linkage-stack"
	FromUSTA         RegisterSource = "usta"
	FromLCA          RegisterSource = "lca"
)

// ZOSFrame holds the fields of a Frame that only z/OS has: those that CELQTBCK returns, and two that date the code.
// A script's frame has a Language too.
type ZOSFrame struct {
	DSAFormat          DSAFormat `json:"dsa_format,omitempty"`
	CallInstruction    *Address  `json:"call_instruction,omitempty"`
	Member             uint8     `json:"member,omitempty"`
	Language           string    `json:"language,omitempty"`
	CompileUnit        string    `json:"compile_unit,omitempty"`
	CompileUnitAddress Address   `json:"compile_unit_address,omitempty"`
	CompileUnitOffset  *Offset   `json:"compile_unit_offset,omitempty"`
	CSECT              string    `json:"csect,omitempty"`
	Statement          string    `json:"statement,omitempty"`
	CIB                Address   `json:"cib,omitempty"`
	MainProgram        *bool     `json:"main_program,omitempty"`
	Compiled           string    `json:"compiled,omitempty"`
	Service            string    `json:"service,omitempty"`
	DSA                *Address  `json:"dsa,omitempty"`
}

// DSAFormat is the stack that a z/OS frame lies on.
type DSAFormat string

// The values of DSAFormat.
const (
	Up   DSAFormat = "up"
	Down DSAFormat = "down"
)
