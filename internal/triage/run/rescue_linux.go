package run

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// rescuer gets the cores that the keeper comes too late for. An event of fanotify holds on to its file,
// so it does not matter how late it is read. Only a privileged process may have such events.
type rescuer struct {
	fd         int
	queue      *os.File
	isCoreName func(path string) bool
	cores      []*heldFile
	done       chan struct{}
}

// startRescuer returns nil where there can be none.
func startRescuer(isCoreName func(path string) bool) *rescuer {
	const queueFlags = unix.FAN_CLOEXEC | unix.FAN_NONBLOCK
	const fileFlags = unix.O_RDONLY | unix.O_LARGEFILE | unix.O_CLOEXEC | unix.O_NONBLOCK
	fd, err := unix.FanotifyInit(queueFlags, fileFlags)
	if err != nil {
		return nil
	}
	r := &rescuer{fd: fd, queue: os.NewFile(uintptr(fd), "fanotify"), isCoreName: isCoreName, done: make(chan struct{})}
	go r.follow()
	return r
}

func (r *rescuer) watch(dir string) {
	const writtenFiles = unix.FAN_CLOSE_WRITE | unix.FAN_EVENT_ON_CHILD
	_ = unix.FanotifyMark(r.fd, unix.FAN_MARK_ADD, writtenFiles, unix.AT_FDCWD, dir) // a core that is lost without it is still counted
}

// follow reads each event as it comes, so that no other file is held for long.
func (r *rescuer) follow() {
	defer close(r.done)
	queue, err := r.queue.SyscallConn()
	if err != nil {
		return
	}
	// This waits for events until finish sets a deadline.
	_ = queue.Read(func(uintptr) (isOver bool) {
		r.readEvents()
		return false
	})
}

// readEvents returns once none is left.
func (r *rescuer) readEvents() {
	buffer := make([]byte, unix.FAN_EVENT_METADATA_LEN)
	for {
		var event unix.FanotifyEventMetadata
		if _, err := unix.Read(r.fd, buffer); err != nil {
			return
		}
		_, _ = binary.Decode(buffer, binary.NativeEndian, &event) // the buffer has the event's size
		if event.Fd != unix.FAN_NOFD {
			r.keepIfCore(int(event.Fd))
		}
	}
}

func (r *rescuer) keepIfCore(fd int) {
	link, _ := os.Readlink(fmt.Sprint("/proc/self/fd/", fd)) // no core has the empty name
	path := strings.TrimSuffix(link, " (deleted)")
	file := os.NewFile(uintptr(fd), path)
	if !r.isCoreName(path) {
		file.Close()
		return
	}
	info, err := file.Stat()
	header, _ := headerOf(file)
	if err != nil || header.Type != elf.ET_CORE {
		file.Close()
		return
	}
	r.cores = append(r.cores, &heldFile{File: file, info: info, isCore: true})
}

// finish returns every core that was written, open, and named by its path.
func (r *rescuer) finish() []*heldFile {
	_ = r.queue.SetReadDeadline(time.Now()) // a queue can have one
	<-r.done
	r.readEvents()
	r.queue.Close()
	return r.cores
}
