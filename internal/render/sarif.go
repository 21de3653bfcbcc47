package render

import (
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
	// maxSARIFSize is the size, before compression, from which further results have no stacks.
	maxSARIFSize = 8 << 20
	maxSARIFLine = 400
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
	// size is that of the results so far, and leftOut counts those past the limit.
	size, leftOut int
}

// TriageSARIF writes a result for each bug, and for each failure that may hide one. Known bugs come last, and so are the first to be left out.
func TriageSARIF(w io.Writer, t *report.Triage, options SARIFOptions) error {
	s := &sarifWriter{SARIFOptions: options, text: newTextWriter(io.Discard, TextOptions{})}
	s.run.Tool.Driver = sarifDriver{Name: "corestack", Version: options.Version, Rules: []sarifRule{}}
	s.run.Results = []sarifResult{}
	for i := range t.Groups {
		if !t.Groups[i].Known {
			s.addBug(&t.Groups[i])
		}
	}
	for _, f := range t.Failed {
		s.addFailure(f)
	}
	for i := range t.Groups {
		if t.Groups[i].Known {
			s.addBug(&t.Groups[i])
		}
	}
	if s.leftOut > 0 {
		text := fmt.Sprintf("%s did not fit here; `--format json` has them all.", plural(s.leftOut, "further result"))
		s.add(failureRule(), sarifResult{Level: sarifError, Message: sarifText(text), Locations: placeless("corestack"), Fingerprints: sarifFingerprints{LineHash: lineHash("limit")}})
	}
	s.run.Invocations = []sarifInvocation{{ExecutionSuccessful: true, Notifications: notifications(t)}}
	log := sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{s.run}}
	_, err := w.Write(append(encode(log, " "), '\n'))
	return err
}

// notifications has the known bugs that did not occur. As results, they would keep their alerts open.
func notifications(t *report.Triage) (list []sarifNotification) {
	const most = 1000
	for _, warning := range ownWarnings(t) {
		list = append(list, sarifNotification{Level: sarifWarning, Message: sarifText(warning.Message)})
	}
	for _, line := range notSeenLines(t) {
		list = append(list, sarifNotification{Level: sarifNote, Message: sarifText(line)})
	}
	return list[:min(len(list), most)]
}

// hasRoom keeps a place for the result that tells of the others, and counts those.
func (s *sarifWriter) hasRoom() bool {
	if len(s.run.Results) < maxSARIFResults-1 {
		return true
	}
	s.leftOut++
	return false
}

func (s *sarifWriter) add(rule sarifRule, result sarifResult) {
	driver := &s.run.Tool.Driver
	if !slices.Contains(driver.Rules, rule) {
		driver.Rules = append(driver.Rules, rule)
	}
	result.RuleID = rule.ID
	result.RuleIndex = slices.Index(driver.Rules, rule)
	s.size += len(encode(result, ""))
	s.run.Results = append(s.run.Results, result)
}

func (s *sarifWriter) addBug(g *report.Group) {
	if !s.hasRoom() {
		return
	}
	place := g.Signature.Place.String()
	result := sarifResult{
		Level: sarifError, Message: bugMessage(g), Locations: s.placeOf(g), OccurrenceCount: g.Count,
		Fingerprints: sarifFingerprints{ID: g.Signature.ID, Place: shortLine(place), LineHash: lineHash(string(g.Signature.ID) + place)},
	}
	if g.Accepted {
		result.Level = sarifWarning
	}
	if s.size < maxSARIFSize {
		s.addStack(&result, g.Report)
	}
	s.add(bugRule(g.Report), result)
}

func (s *sarifWriter) addFailure(f report.FailedDump) {
	if !s.hasRoom() {
		return
	}
	s.add(failureRule(), sarifResult{
		Level: sarifError, Message: sarifText(failureText(f)), Locations: placeless(f.Path),
		Fingerprints: sarifFingerprints{LineHash: lineHash(f.Path + f.Error.Message)},
	})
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
