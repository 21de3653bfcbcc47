package debuginfod

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"corestack/internal/disk"
)

// defaultMissSeconds is how long a miss is remembered, unless the cache's file cache_miss_s says otherwise.
const defaultMissSeconds = 600

// diskCache is the directory that elfutils keeps its downloads in. A file lies
// at BUILD_ID/KIND, and an empty one there records that no server had it.
type diskCache struct{ dir string }

// cacheState is what the cache says of a file.
type cacheState int

const (
	// cacheUnknown means that the servers must be asked.
	cacheUnknown cacheState = iota
	// cacheHit means that the right file is there.
	cacheHit
	// cacheMiss means that no server had it a short while ago.
	cacheMiss
)

func findCache() diskCache {
	if dir := os.Getenv("DEBUGINFOD_CACHE_PATH"); dir != "" {
		return diskCache{dir: dir}
	}
	home, _ := os.UserHomeDir() // without one, the cache lies under the working directory
	deprecated := filepath.Join(home, ".debuginfod_client_cache")
	if _, err := os.Stat(deprecated); err == nil {
		return diskCache{dir: deprecated}
	}
	if dir := os.Getenv("XDG_CACHE_HOME"); dir != "" {
		return diskCache{dir: filepath.Join(dir, "debuginfod_client")}
	}
	return diskCache{dir: filepath.Join(home, ".cache", "debuginfod_client")}
}

func (c diskCache) path(key fileKey) string {
	return filepath.Join(c.dir, string(key.id), key.fileName())
}

// check verifies a file that it finds, since other clients store whatever a
// server sends. A wrong one counts as absent, and a good download replaces it.
func (c diskCache) check(key fileKey) cacheState {
	path := c.path(key)
	info, err := os.Stat(path)
	if err != nil {
		return cacheUnknown
	}
	if info.Size() == 0 {
		if time.Since(info.ModTime()) < c.missLifetime() {
			return cacheMiss
		}
		_ = os.Remove(path) // if it stays, the servers are only asked more often
		return cacheUnknown
	}
	if key.verify(path) != nil {
		return cacheUnknown
	}
	// elfutils cleans out files by their access times, which not every file system keeps up.
	_ = os.Chtimes(path, time.Now(), time.Time{})
	return cacheHit
}

func (c diskCache) missLifetime() time.Duration {
	return parseSeconds(readSetting(filepath.Join(c.dir, "cache_miss_s")), defaultMissSeconds)
}

// rememberMiss only saves asking again, so its errors do not matter.
func (c diskCache) rememberMiss(key fileKey) {
	path := c.path(key)
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	// Another process may have fetched the file meanwhile, from servers of its own.
	marker, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		marker.Close()
	}
}

// store gives contents the file's name in the cache only once they are verified, so that no client ever sees a wrong one.
func (c diskCache) store(key fileKey, contents io.Reader) *failure {
	path := c.path(key)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return notStored(c, err)
	}
	unverified := path + "." + rand.Text()
	if err := disk.ReplaceWith(unverified, contents); err != nil {
		return notStored(c, err)
	}
	defer func() { _ = os.Remove(unverified) }() // it is already gone if it was renamed

	if err := key.verify(unverified); err != nil {
		if wrong, ok := errors.AsType[*failure](err); ok {
			return wrong
		}
		return notStored(c, err)
	}
	if err := os.Rename(unverified, path); err != nil {
		return notStored(c, err)
	}
	return nil
}
