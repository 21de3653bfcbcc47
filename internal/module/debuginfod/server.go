package debuginfod

import (
	"fmt"
	"net/url"
	"strings"
	"sync"
)

// A server is dropped once it has failed for this many files in a row.
const (
	// maxFailures is generous, since a server may refuse some files and have others, and a refusal comes quickly.
	maxFailures = 8
	// maxUnanswered is low, since each of these failures may take the whole timeout.
	maxUnanswered = 2
)

// server is one address in DEBUGINFOD_URLS. It is safe for concurrent use.
type server struct {
	// address may hold a password, so messages show only name.
	address *url.URL
	name    string

	mutex sync.Mutex
	// failures counts the files in a row that it failed to give, and unanswered those among them that got no answer.
	failures, unanswered int
	// dropped is why it is not asked, or nil.
	dropped *failure
}

// parseServers reads the words of DEBUGINFOD_URLS. A tag such as ima:enforcing applies to the addresses up to the next tag.
func parseServers(list string) []*server {
	var servers []*server
	seen := map[string]bool{}
	needsSignatures := false
	for word := range strings.FieldsSeq(list) {
		if policy, isTag := strings.CutPrefix(word, "ima:"); isTag {
			// As in elfutils, an unknown policy changes nothing.
			switch policy {
			case "enforcing":
				needsSignatures = true
			case "ignore":
				needsSignatures = false
			}
			continue
		}
		address := strings.TrimSuffix(word, "/")
		if seen[address] {
			continue
		}
		seen[address] = true
		servers = append(servers, newServer(word, len(servers)+1, needsSignatures))
	}
	return servers
}

func newServer(word string, position int, needsSignatures bool) *server {
	s := &server{name: fmt.Sprintf("server %d of DEBUGINFOD_URLS", position)}
	address, ok := parseAddress(word)
	if !ok {
		s.dropped = badAddress
		return s
	}
	s.address = address
	if name, ok := publicName(address); ok {
		s.name = name
	}
	if needsSignatures {
		s.dropped = signaturesNeeded
	}
	return s
}

// parseAddress takes an address with no scheme for an http one, as curl does.
func parseAddress(word string) (*url.URL, bool) {
	scheme, _, found := strings.Cut(word, "://")
	hasScheme := found && !strings.ContainsAny(scheme, ":/?@")
	if !hasScheme {
		word = "http://" + word
	}
	address, err := url.Parse(word)
	if err != nil {
		return nil, false // the error quotes the address, and so its password
	}
	isWeb := address.Scheme == "http" || address.Scheme == "https"
	if isWeb {
		return address, address.Host != ""
	}
	return address, address.Scheme == "file"
}

// publicName leaves out every part of an address that may be a secret: the user, the password, the path and the query.
func publicName(address *url.URL) (name string, ok bool) {
	// An unescaped / ? or # in a password ends the host early. What passes for the host is then part of the secret.
	afterHost := address.Path + address.RawQuery + address.Fragment
	if strings.Contains(afterHost, "@") {
		return "", false
	}
	if address.Scheme == "file" {
		return "file://" + address.Path, true
	}
	return address.Scheme + "://" + address.Host, true
}

// whyDropped returns nil if the server is to be asked. Otherwise it returns the failure
// that ended that, so that a dump has the same warning whether it asked before or after.
func (s *server) whyDropped() *failure {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.dropped
}

// noteSuccess records that the server works.
func (s *server) noteSuccess() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.failures = 0
	s.unanswered = 0
}

// noteFailure drops the server if it keeps failing.
func (s *server) noteFailure(failed *failure) {
	if failed.kind == notFound {
		s.noteSuccess() // that is a proper answer
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	isServersFault := failed.kind == badAnswer || failed.kind == noAnswer
	if s.dropped != nil || !isServersFault {
		return
	}
	s.failures++
	if failed.kind == noAnswer {
		s.unanswered++
	}
	if s.failures >= maxFailures || s.unanswered >= maxUnanswered {
		s.dropped = failed
	}
}
