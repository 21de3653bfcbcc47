package langenv

import "corestack/internal/report"

// waitingRoutines are LE's services behind the POSIX calls that block, and those calls themselves.
var waitingRoutines = map[string]report.WaitKind{
	"CEEOPML": report.Mutex, "pthread_mutex_lock": report.Mutex,
	"CEEOPCW": report.Condition, "pthread_cond_wait": report.Condition,
	"CEEOPJ": report.Join, "pthread_join": report.Join,
}

// WaitIn returns what a task that is in a system call waits for, if LE's frames at the top of its stack say so.
// The layout of LE's locks is not published, so their owners are not known.
func WaitIn(frames []*report.Frame) *report.Wait {
	var wait *report.Wait
	// The outermost counts, since a wait for a condition ends by locking a mutex.
	for _, frame := range frames {
		isOthers := frame.Function != "" && !Owns(frame)
		if isOthers || frame.Trust == report.Guessed {
			break
		}
		if what, isKnown := waitingRoutines[frame.Function]; isKnown {
			wait = &report.Wait{What: what}
		}
	}
	return wait
}
