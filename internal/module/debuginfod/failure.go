package debuginfod

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"corestack/internal/report"
)

// failureKind says what a failure shows about the server.
type failureKind int

const (
	// notFound means that the server works and does not have the file.
	notFound failureKind = iota
	// badAnswer means that it refused, or sent something other than the whole file.
	badAnswer
	// noAnswer means that it could not be reached, or was too slow.
	noAnswer
	// overLimit means that the file is too much for a limit that the user set.
	overLimit
	// localFault means that the cause lies on this machine.
	localFault
)

// failure is why one server did not give one file.
//
// Its words are our own. Those of a server or of net/http may quote an address with its
// password, or a port number that would make the same report differ from run to run.
type failure struct {
	kind           failureKind
	reason, advice string
	// retry says that asking again at once may help.
	retry bool
}

// Error lets a failure pass through readers and contexts.
func (f *failure) Error() string { return f.reason }

// warning names the file only if the file is the cause, so that a server that fails for many makes one warning.
func (f *failure) warning(server string, key fileKey) report.Warning {
	what := "a file"
	if f == tooLarge && key.kind == source {
		return report.DebuginfodFailed.Warn("%s was not fetched from %s: it is larger than %d MiB or DEBUGINFOD_MAXSIZE; name a copy with --source-map",
			key.sourcePath, server, maxSourceSize>>20)
	}
	if f.kind == overLimit {
		what = fmt.Sprintf("the %s with build ID %s", key.kind, key.id)
	}
	return report.DebuginfodFailed.Warn("%s was not fetched from %s: %s; %s", what, server, f.reason, f.advice)
}

const checkServer = "check the server and DEBUGINFOD_URLS"

// These failures are always told in the same words.
var (
	noSuchFile = &failure{kind: notFound, reason: "it has no such file"}

	badAddress = &failure{
		kind:   localFault,
		reason: "its address is not a valid http, https or file URL",
		advice: "correct it, and write any special character in a password as %XX",
	}
	signaturesNeeded = &failure{
		kind:   localFault,
		reason: "ima:enforcing applies to it, and corestack cannot check signatures, so it asks that server for nothing",
		advice: "fetch the file with debuginfod-find, or put ima:ignore before the server in DEBUGINFOD_URLS",
	}
	tooLarge = &failure{kind: overLimit, reason: "it is larger than DEBUGINFOD_MAXSIZE, which is 32 GiB by default", advice: "raise that limit"}

	notELF           = &failure{kind: badAnswer, reason: "its answer is not an ELF file, and may be a login page", advice: checkServer}
	notSource        = &failure{kind: badAnswer, reason: "its answer is not a source file, and may be a login page", advice: checkServer}
	notWhole         = &failure{kind: badAnswer, reason: "its answer is a damaged or incomplete ELF file", advice: checkServer}
	otherBuild       = &failure{kind: badAnswer, reason: "its answer does not have the build ID that was asked for", advice: checkServer}
	tooManyRedirects = &failure{kind: badAnswer, reason: "it redirected too many times", advice: checkServer}
	notUnderstood    = &failure{kind: badAnswer, reason: "it gave no valid HTTP answer, or redirected to a malformed address", advice: checkServer, retry: true}
	connectionLost   = &failure{kind: badAnswer, reason: "the connection broke before the answer was complete", advice: checkServer, retry: true}

	unknownHost = &failure{kind: noAnswer, reason: "its name could not be resolved", advice: checkServer, retry: true}
	untrusted   = &failure{kind: noAnswer, reason: "its certificate could not be verified", advice: "check the server and this machine's trusted certificates"}
)

func refusal(status int) *failure {
	reason := fmt.Sprintf("it answered %d %s", status, http.StatusText(status))
	return &failure{kind: badAnswer, reason: strings.TrimSpace(reason), advice: checkServer}
}

func tooSlow(timeout time.Duration) *failure {
	reason := fmt.Sprintf("it sent less than %d KiB in %v", bytesPerTimeout>>10, timeout)
	return &failure{kind: noAnswer, reason: reason, advice: "check the server, or raise DEBUGINFOD_TIMEOUT"}
}

func outOfTime(kind failureKind, maxTime time.Duration) *failure {
	reason := fmt.Sprintf("it took more than DEBUGINFOD_MAXTIME, %v", maxTime)
	return &failure{kind: kind, reason: reason, advice: "raise that limit"}
}

func notStored(cache diskCache, err error) *failure {
	// The system's reason comes last. What precedes it names a temporary file, which differs from run to run.
	parts := strings.Split(err.Error(), ": ")
	reason := fmt.Sprintf("it could not be stored in %s (%s)", cache.dir, parts[len(parts)-1])
	return &failure{kind: localFault, reason: reason, advice: "set DEBUGINFOD_CACHE_PATH to a writable directory with room"}
}

// connectingOperations are the values of net.OpError's Op before there is a connection: to the server, to a proxy, or in TLS.
var connectingOperations = []string{"dial", "proxyconnect", "remote error"}

// networkFailure explains an error from sending a request or from reading its answer.
func networkFailure(err error) *failure {
	if ours, ok := errors.AsType[*failure](err); ok {
		return ours
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return unknownHost
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return untrusted
	}
	operation, isNetwork := errors.AsType[*net.OpError](err)
	if isNetwork && slices.Contains(connectingOperations, operation.Op) {
		return notConnected(operation)
	}
	if isNetwork || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return connectionLost
	}
	return notUnderstood
}

func notConnected(operation *net.OpError) *failure {
	reason := "no connection could be made"
	if call, ok := errors.AsType[*os.SyscallError](operation); ok {
		reason += fmt.Sprintf(" (%v)", call.Err)
	}
	return &failure{kind: noAnswer, reason: reason, advice: checkServer, retry: !operation.Timeout()}
}
