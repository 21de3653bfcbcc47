package run

import (
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// hurry has the kernel run this process's threads as soon as they wake. On a busy machine a
// thread can otherwise wait for longer than the next test takes to crash. The command does not inherit it.
func hurry() (stop func()) {
	const highestPriority, shortestSlice = -20, 100 * time.Microsecond
	usual, err := unix.SchedGetAttr(0, 0)
	if err != nil || usual.Policy != unix.SCHED_NORMAL {
		return func() {}
	}
	// Anyone may ask for a short slice, which lets a thread go first from Linux 6.12 on. The priority takes a privilege.
	hurried := *usual
	hurried.Flags = unix.SCHED_FLAG_RESET_ON_FORK
	hurried.Runtime = uint64(shortestSlice)
	scheduleThreads(hurried)
	if usual.Nice == 0 { // which is what the command would be reset to
		hurried.Nice = highestPriority
		scheduleThreads(hurried)
	}
	usual.Flags = unix.SCHED_FLAG_RESET_ON_FORK // clearing it takes a privilege too
	return func() { scheduleThreads(*usual) }
}

func scheduleThreads(attributes unix.SchedAttr) {
	threads, _ := os.ReadDir("/proc/self/task")
	for _, thread := range threads {
		if id, err := strconv.Atoi(thread.Name()); err == nil {
			_ = unix.SchedSetAttr(id, &attributes, 0) // a core that is lost without it is still counted
		}
	}
}
