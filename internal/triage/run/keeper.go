package run

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"corestack/internal/report"
)

// keeper follows the directories while the command runs, so that no core is lost. Before it
// writes a core, the kernel removes the file of that name. So the keeper opens each as it
// appears, moves it aside, and counts the removals that it came too late for.
type keeper struct {
	names                  *regexp.Regexp
	canRepeat, hasFreeText bool

	notifier *fsnotify.Watcher
	// watched has the directories, and for each whether those made in it are watched too.
	watched map[string]bool
	// watchErr is the first reason why a core may have gone unseen.
	watchErr error
	// rescuer is nil if no core can replace another, or if there can be none.
	rescuer *rescuer

	// files has, for each path that is named like a core, what happened there.
	files map[string]*history
	old   []oldCore

	// A file made in barrier comes after all earlier events; passed is told of it.
	barrier      string
	passed, done chan struct{}
}

func startKeeper(pattern corePattern, roots []root) *keeper {
	const eventBuffer = 4096
	k := &keeper{
		names: pattern.names(), canRepeat: pattern.canRepeat(), hasFreeText: pattern.hasFreeText(),
		watched: map[string]bool{}, files: map[string]*history{}, passed: make(chan struct{}, 1), done: make(chan struct{}),
	}
	k.notifier, k.watchErr = fsnotify.NewBufferedWatcher(eventBuffer)
	if k.canRepeat {
		k.rescuer = startRescuer(k.isCoreName)
	}
	for _, r := range roots {
		r.dir = realPath(r.dir)
		k.watchTree(r, k.protect)
	}
	if k.notifier == nil {
		close(k.done)
		return k
	}
	if barrier, err := os.MkdirTemp("", "corestack-"); err == nil && k.notifier.Add(barrier) == nil {
		k.barrier = barrier
	}
	go k.follow()
	return k
}

// realPath returns a directory's absolute path without links, so that one directory has one name.
func realPath(dir string) string {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return dir
}

// watchTree watches each directory before it is listed, so that no file falls between the two.
func (k *keeper) watchTree(r root, found func(path string)) {
	r.walk(func(path string, entry fs.DirEntry) {
		if entry.Type().IsRegular() && k.isCoreName(path) {
			found(path)
		}
		if !entry.IsDir() || k.notifier == nil {
			return
		}
		if k.rescuer != nil {
			k.rescuer.watch(path)
		}
		err := k.notifier.Add(path)
		if err == nil {
			k.watched[path] = k.watched[path] || !r.isShallow
		} else if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			k.watchErr = cmp.Or(k.watchErr, err)
		}
	})
}

func (k *keeper) follow() {
	defer close(k.done)
	for {
		select {
		case event, ok := <-k.notifier.Events:
			if !ok {
				return
			}
			k.handle(event)
		case err := <-k.notifier.Errors:
			if errors.Is(err, fsnotify.ErrEventOverflow) {
				k.watchErr = cmp.Or(k.watchErr, err)
			}
		}
	}
}

func (k *keeper) handle(event fsnotify.Event) {
	path := event.Name
	_, isWatched := k.watched[path]
	switch {
	case k.barrier != "" && filepath.Dir(path) == k.barrier:
		if event.Has(fsnotify.Remove) {
			select {
			case k.passed <- struct{}{}:
			default:
			}
		}
	case isWatched && event.Has(fsnotify.Rename):
		k.unwatchTree(path)
	case event.Has(fsnotify.Create) && isDirectory(path):
		if k.watched[filepath.Dir(path)] {
			k.watchTree(root{dir: path}, k.catch)
		}
	case event.Has(fsnotify.Write) && k.files[path] != nil:
		// A core that was moved aside is still being written, under its new name.
		k.identify(path)
	case isWatched && event.Has(fsnotify.Remove), !k.isCoreName(path):
		return
	case event.Has(fsnotify.Create):
		k.catch(path)
	case event.Has(fsnotify.Remove):
		k.historyOf(path).removals++
	}
}

// unwatchTree is for a directory that has moved, whose events would come under its old name.
func (k *keeper) unwatchTree(dir string) {
	for path := range k.watched {
		if path == dir || strings.HasPrefix(path, dir+string(os.PathSeparator)) {
			_ = k.notifier.Remove(path) // the library may have been first
			delete(k.watched, path)
		}
	}
}

func (k *keeper) isCoreName(path string) bool {
	name := filepath.Base(path)
	return k.names.MatchString(name) && !strings.HasPrefix(name, sparePrefix)
}

func isDirectory(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// catchUp returns once every event so far has been handled.
func (k *keeper) catchUp() {
	const longest, withoutBarrier = 10 * time.Second, 200 * time.Millisecond
	wait := withoutBarrier
	if k.markBarrier() {
		wait = longest
	}
	select {
	case <-k.passed:
	case <-time.After(wait):
	}
}

// markBarrier makes and removes a file in the barrier, and reports whether it could.
func (k *keeper) markBarrier() bool {
	if k.barrier == "" {
		return false
	}
	mark := filepath.Join(k.barrier, "mark")
	if os.WriteFile(mark, nil, 0o600) != nil {
		return false
	}
	return os.Remove(mark) == nil
}

// finish stops following, brings back what was removed, and says what was lost.
func (k *keeper) finish() (problems []report.Failure) {
	if k.notifier != nil {
		k.catchUp()
		_ = k.notifier.Close() // it was only read
	}
	<-k.done
	_ = os.RemoveAll(k.barrier) // it is empty
	if k.rescuer != nil {
		k.adopt(k.rescuer.finish())
	}
	problems = k.settle()
	k.restoreOld()
	if k.watchErr != nil && k.canRepeat {
		problems = append(problems, problem(report.CannotWatch,
			"the directories could not all be watched (%v), so one core may have replaced another; raise the limits in fs.inotify, or put %%p in kernel.core_pattern", k.watchErr))
	}
	return problems
}
