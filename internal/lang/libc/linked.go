package libc

import (
	"slices"
	"strings"

	"corestack/internal/lang"
	"corestack/internal/report"
)

// lengthyCalls are the C library's functions that a stuck thread is often found in. None of them calls the program back.
var lengthyCalls = strings.Fields(`read readv pread pread64 write writev pwrite pwrite64 open open64 openat close fsync fdatasync ioctl fcntl fcntl64 flock lockf
	accept accept4 connect recv recvfrom recvmsg send sendto sendmsg poll ppoll select pselect epoll_wait epoll_pwait getaddrinfo
	wait waitpid waitid wait3 wait4 system pclose pause sigsuspend sigwait sigwaitinfo sigtimedwait sleep usleep nanosleep clock_nanosleep
	sem_wait sem_timedwait sem_clockwait semop msgrcv msgsnd mq_receive mq_send sched_yield syscall clock_gettime gettimeofday time
	mtx_lock mtx_timedlock cnd_wait cnd_timedwait thrd_join thrd_sleep flockfile
	fgets fgetc getc getchar getline getdelim fread scanf fscanf sscanf fwrite fputs fputc putc putchar puts fflush fclose
	printf fprintf sprintf snprintf vprintf vfprintf vsnprintf strlen strcmp strncmp strchr strstr strcpy strncpy strtol strtod
	memcpy memmove memset memcmp memchr regexec rand random`)

var lengthyPrefixes = []string{"pthread_mutex_", "pthread_cond_", "pthread_rwlock_", "pthread_barrier_", "pthread_spin_", "pthread_join", "pthread_timedjoin", "pthread_clockjoin"}

// countLinkedIn returns how many of a stack's innermost frames are one call into a C library that is linked
// into the program. Where the program has no lines, only the call's name shows that they are not its own.
func countLinkedIn(frames []*report.Frame) int {
	const deepestCall = 12
	count := 0
	for i, frame := range frames[:min(len(frames), deepestCall)] {
		if frame.File != "" || frame.Role == report.Trampoline {
			break
		}
		name := lang.PlainName(frame.Function)
		if slices.Contains(lengthyCalls, name) || lang.HasAnyPrefix(name, lengthyPrefixes...) {
			count = i + 1
		}
	}
	return count
}

// timersCalls are those that a thread which only wakes now and then spends its time in.
var timersCalls = strings.Fields(`sleep usleep nanosleep clock_nanosleep thrd_sleep poll ppoll select pselect epoll_wait epoll_pwait
	pthread_cond_timedwait pthread_cond_clockwait sem_timedwait sem_clockwait sigtimedwait sigwaitinfo`)

// isWaking reports whether a thread that is in no wait is just entering or leaving one, by the names of its innermost frames.
func isWaking(frames []*report.Frame) bool {
	const deepestCall = 6
	isTimers := func(frame *report.Frame) bool { return slices.Contains(timersCalls, lang.PlainName(frame.Function)) }
	return slices.ContainsFunc(frames[:min(len(frames), deepestCall)], func(frame *report.Frame) bool {
		return isTimers(frame) && (frame.File == "" || inCLibrary(frame))
	})
}
