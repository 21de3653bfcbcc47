package render

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"

	"corestack/internal/report"
)

// GitHub shows 5,000 results of a run, and takes 10 MB once they are compressed.
const (
	maxSARIFResults = 5000
	maxSARIFFrames  = 100
	maxSARIFLine    = 400
)

// SARIFOptions are what a SARIF log needs besides the batch.
type SARIFOptions struct {
	// Version is corestack's.
	Version string
	// InCheckout returns the path of a frame's source file there. isInProgram says that the frame is not a library's.
	InCheckout func(frame *report.Frame, isInProgram bool) (string, bool)
}

type sarifWriter struct {
	SARIFOptions
	run  sarifRun
	text *textWriter
}

// ruledResult is a result with its rule, which does not have its index yet.
type ruledResult struct {
	sarifResult
	rule sarifRule
}

// TriageSARIF writes a result for each bug, and for each failure that may hide one, as far as they fit.
func TriageSARIF(w io.Writer, t *report.Triage, options SARIFOptions) error {
	s := &sarifWriter{SARIFOptions: options, text: newSpeller()}
	s.run.Tool.Driver = sarifDriver{Name: "corestack", Version: options.Version, Rules: []sarifRule{}}
	s.run.Results = []sarifResult{}
	// One place is kept for the result that tells of the others.
	results, left := fit(entriesOf(t.Groups, t.Failed), room{entries: maxSARIFResults - 1, bytes: fileRoom.bytes}, s.spell)
	if left.entries() > 0 {
		results = append(results, leftOutResult(left))
	}
	for _, result := range results {
		s.add(result)
	}
	s.run.Invocations = []sarifInvocation{{ExecutionSuccessful: true, Notifications: notifications(t, left)}}
	log := sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{s.run}}
	_, err := w.Write(append(encode(log, " "), '\n'))
	return err
}

// notifications has the known bugs that did not occur. As results, they would keep their alerts open.
func notifications(t *report.Triage, left omissions) (list []sarifNotification) {
	if left.sentence() != "" {
		list = append(list, sarifNotification{Level: sarifWarning, Message: sarifText(left.sentence())})
	}
	for _, line := range clipList(warningLines(t), longestList) {
		list = append(list, sarifNotification{Level: sarifWarning, Message: sarifText(line)})
	}
	for _, line := range clipList(notSeenLines(t), longestList) {
		list = append(list, sarifNotification{Level: sarifNote, Message: sarifText(line)})
	}
	return list
}

// spell serves fit. Only the full form of a bug has its stack.
func (s *sarifWriter) spell(e entry, isFull bool) (result ruledResult, size int) {
	if e.bug == nil {
		result = failureResult(*e.failure)
	} else {
		result = s.bugResult(e.bug)
	}
	if isFull {
		s.addStack(&result.sarifResult, e.bug.Report)
	}
	// In the log, each line is indented further.
	const depth = 4
	text := encode(result.sarifResult, " ")
	return result, len(text) + depth*(1+bytes.Count(text, []byte("\n")))
}

func (s *sarifWriter) add(result ruledResult) {
	driver := &s.run.Tool.Driver
	if !slices.Contains(driver.Rules, result.rule) {
		driver.Rules = append(driver.Rules, result.rule)
	}
	result.RuleIndex = slices.Index(driver.Rules, result.rule)
	s.run.Results = append(s.run.Results, result.sarifResult)
}

func newResult(rule sarifRule, isAccepted bool) ruledResult {
	result := ruledResult{rule: rule, sarifResult: sarifResult{RuleID: rule.ID, Level: sarifError}}
	if isAccepted {
		result.Level = sarifWarning
	}
	return result
}

func (s *sarifWriter) bugResult(g *report.Group) ruledResult {
	place := g.Signature.Place.String()
	result := newResult(bugRule(g.Report), g.Accepted)
	result.Message = bugMessage(g)
	result.Locations = s.placeOf(g)
	result.OccurrenceCount = g.Count
	result.Fingerprints = sarifFingerprints{ID: g.Signature.ID, Place: shortLine(place), LineHash: lineHash(string(g.Signature.ID) + place)}
	return result
}

func failureResult(f report.FailedDump) ruledResult {
	result := newResult(failureRule(), false)
	result.Message = sarifText(failureText(f))
	result.Locations = placeless(f.Path)
	result.Fingerprints.LineHash = lineHash(f.Path + f.Error.Message)
	return result
}

func leftOutResult(left omissions) ruledResult {
	result := newResult(failureRule(), !left.tripsGate)
	result.Message = sarifText(plural(left.entries(), "further result") + ". " + left.sentence())
	result.Locations = placeless("corestack")
	result.Fingerprints.LineHash = lineHash("limit")
	return result
}

// bugRule has one rule for each kind of crash.
func bugRule(r *report.Report) sarifRule {
	crash := cmp.Or(r.Crash, &report.Crash{})
	kind := cmp.Or(crash.Kind, "dump")
	id := shortLine(string(kind))
	words := kindWords(kind, "")
	if hasNoWords := words == kindWords("", ""); hasNoWords {
		words = strings.ToUpper(id[:1]) + id[1:]
	}
	return sarifRule{
		ID:               id,
		ShortDescription: sarifText(words),
		FullDescription:  sarifText("A process left a dump of the kind " + id + "."),
		Help:             sarifText("The alert names one of the bug's dumps. Run `corestack bt` on it for the whole report."),
	}
}

func failureRule() sarifRule {
	return sarifRule{
		ID:               "hidden-crash",
		ShortDescription: sarifText("A failure that may hide a crash"),
		FullDescription:  sarifText("A dump could not be read, or a process left none."),
		Help:             sarifText("Mend the cause that the alert names, and run the tests again."),
	}
}

// bugMessage starts with the title, since a list of alerts shows only the first sentence.
func bugMessage(g *report.Group) sarifMessage {
	lines := []string{plainTitle(g.Report) + "."}
	if crash := g.Report.Crash; crash != nil && crash.Message != "" {
		lines = append(lines, strings.Join(strings.Fields(crash.Message), " "))
	}
	for line := range strings.Lines(involvedText(g.Report)) {
		lines = append(lines, strings.TrimSpace(line))
	}
	lines = append(lines,
		fmt.Sprintf("Signature %s (%s): %s", g.Signature.ID, standing(g), g.Signature.Text),
		fmt.Sprintf("%s, such as %s", plural(g.Count, "dump"), dumpText(g.Example, g.Report.Dump.Command)))
	return sarifText(lines...)
}

// sarifText escapes what would be a link or a placeholder in a message.
func sarifText(lines ...string) sarifMessage {
	for i, line := range lines {
		lines[i] = shortLine(line)
	}
	text := strings.Join(lines, "\n")
	for _, escape := range [...][2]string{{`\`, `\\`}, {"[", `\[`}, {"]", `\]`}, {"{", "{{"}, {"}", "}}"}} {
		text = strings.ReplaceAll(text, escape[0], escape[1])
	}
	return sarifMessage{Text: text}
}

func shortLine(line string) string { return fmt.Sprintf("%.*s", maxSARIFLine, Printable(line)) }

func lineHash(identity string) string {
	sum := sha256.Sum256([]byte(identity))
	return fmt.Sprintf("%x:1", sum[:8])
}

// stackOf returns the frames that a bug was read from, and the index of the one to blame.
func stackOf(r *report.Report) (frames []*report.Frame, blamed int) {
	if blamedFrame(r) != nil {
		return crashedFrames(r), *r.Crash.Frame
	}
	if len(r.Threads) == 0 {
		return nil, 0
	}
	return r.Threads[0].Frames, 0
}

// placeOf prefers the innermost frame that the checkout has, from the blamed one on, since a page can show no other file.
func (s *sarifWriter) placeOf(g *report.Group) []sarifLocation {
	frames, blamed := stackOf(g.Report)
	frames = frames[blamed:min(len(frames), blamed+maxSARIFFrames)]
	program := cmp.Or(g.Report.Dump.Executable, g.Report.Dump.Job, g.Example)
	if len(frames) == 0 {
		return placeless(path.Base(program))
	}
	for _, frame := range frames {
		location := s.locationOf(frame, g.Report)
		isInCheckout := location.Physical != nil && location.Physical.Artifact.Base != ""
		if isInCheckout && frame.Trust != report.Guessed {
			return []sarifLocation{location}
		}
	}
	location := s.locationOf(frames[0], g.Report)
	if location.Physical == nil {
		location.Physical = startOfFile(cmp.Or(frames[0].Module, path.Base(program)))
	}
	return []sarifLocation{location}
}

// placeless is for a result that has no source file. GitHub rejects the whole log unless it names some file and line.
func placeless(name string) []sarifLocation {
	return []sarifLocation{{Physical: startOfFile(name)}}
}

func startOfFile(name string) *sarifPhysicalLocation {
	return &sarifPhysicalLocation{Artifact: sarifArtifact{URI: uriOf(name)}, Region: sarifRegion{StartLine: 1}}
}

func (s *sarifWriter) locationOf(frame *report.Frame, r *report.Report) (location sarifLocation) {
	if frame.Function != "" {
		location.Logical = []sarifLogicalLocation{{Name: shortLine(frame.Function), Kind: "function"}}
	}
	if frame.File == "" {
		return location
	}
	artifact := sarifArtifact{URI: uriOf(path.Join(frame.Directory, frame.File))}
	isInProgram := frame.Module == path.Base(r.Dump.Executable) && !frame.Interpreter
	if relative, ok := s.InCheckout(frame, isInProgram); ok {
		artifact = sarifArtifact{URI: uriOf(relative), Base: "%SRCROOT%"}
	}
	location.Physical = &sarifPhysicalLocation{Artifact: artifact, Region: sarifRegion{StartLine: max(frame.Line, 1)}}
	return location
}

// uriOf gives a path no scheme but file, whatever it holds, and never one that leads out of the checkout.
func uriOf(name string) string {
	const longest = 1000
	name = strings.ReplaceAll(name[max(0, len(name)-longest):], `\`, "/")
	uri := url.URL{Path: path.Clean("/" + name)}
	if path.IsAbs(name) {
		uri.Scheme = "file"
		return uri.String()
	}
	return cmp.Or(strings.ReplaceAll(uri.EscapedPath()[1:], ":", "%3A"), "unknown")
}

// addStack gives it twice: as a stack, and as the flow from caller to callee that GitHub shows instead.
func (s *sarifWriter) addStack(result *sarifResult, r *report.Report) {
	frames, _ := stackOf(r)
	frames = hiderOf(frames, blamedFrame(r)).visible(frames)
	if len(frames) == 0 {
		return
	}
	stack := sarifStack{Message: sarifText(plural(len(frames), "frame"))}
	if len(frames) > maxSARIFFrames {
		stack.Message = sarifText(fmt.Sprintf("The innermost %d of %d frames", maxSARIFFrames, len(frames)))
	}
	var flow sarifThreadFlow
	for _, frame := range frames[:min(len(frames), maxSARIFFrames)] {
		location := s.locationOf(frame, r)
		location.Message = sarifText(s.text.describe(frame))
		stack.Frames = append(stack.Frames, sarifStep{Location: location, Module: shortLine(frame.Module)})
		if location.Physical != nil {
			location.Logical = nil
			flow.Locations = append(flow.Locations, sarifStep{Location: location})
		}
	}
	result.Stacks = []sarifStack{stack}
	if flow.Locations != nil {
		slices.Reverse(flow.Locations)
		result.CodeFlows = []sarifCodeFlow{{ThreadFlows: []sarifThreadFlow{flow}}}
	}
}
