package disk

import (
	"cmp"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/natefinch/atomic"
)

// unfinished is held, for reading, for as long as each temporary file has a name.
var unfinished sync.RWMutex

// Replace gives the file at path what write writes: all of it, or else it stays as it was. No other file is left, even after Ctrl-C or a panic.
func Replace(path string, write func(io.Writer) error) (err error) {
	from, to := io.Pipe()
	defer onInterrupt(func() { to.CloseWithError(io.ErrUnexpectedEOF) })()
	stored := make(chan error)
	unfinished.RLock()
	go func() {
		err := atomic.WriteFile(path, from)
		unfinished.RUnlock()
		from.CloseWithError(err)
		stored <- err
	}()
	// write stays in this goroutine, which may be set to survive a fault in a mapped file.
	defer func() {
		to.CloseWithError(io.ErrUnexpectedEOF)
		err = cmp.Or(err, <-stored)
	}()
	err = write(to)
	to.CloseWithError(err)
	return err
}

// ReplaceWith is Replace with what contents gives.
func ReplaceWith(path string, contents io.Reader) error {
	return Replace(path, func(w io.Writer) error {
		_, err := io.Copy(w, contents)
		return err
	})
}

// onInterrupt lets a signal end the process as usual, but only once abandon has been called and the temporary files are gone.
func onInterrupt(abandon func()) (stop func()) {
	received, passed := make(chan os.Signal, 1), make(chan struct{})
	for _, ending := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(ending) {
			signal.Notify(received, ending)
		}
	}
	go func() {
		if ending, ok := <-received; ok {
			abandon()
			unfinished.Lock() // for good
			EndBy(ending)
		}
		close(passed)
	}()
	return func() {
		signal.Stop(received)
		close(received)
		<-passed
	}
}

// EndBy ends the process by a signal that it has caught. That tells a shell to stop its script too, which a mere exit would not.
func EndBy(ending os.Signal) {
	const interrupted = 130
	signal.Reset(ending)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(ending) == nil {
		time.Sleep(time.Second)
	}
	os.Exit(interrupted)
}
