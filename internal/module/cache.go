package module

import (
	"slices"
	"sync"

	"corestack/internal/format/debuginfo"
	"corestack/internal/format/object"
	"corestack/internal/module/debuginfod"
	"corestack/internal/module/packages"
)

// maxIdle bounds the files that stay mapped while no dump uses them.
const maxIdle = 32

// Cache lets the dumps of a batch share their files, and what is read from them. They must all
// have the same Options. It is safe for concurrent use, and its zero value is ready.
type Cache struct {
	search, debugTree searchTree

	// client is nil if DEBUGINFOD_URLS names no server.
	client     *debuginfod.Client
	clientOnce sync.Once

	packages     *packages.Store
	packagesOnce sync.Once

	mutex sync.Mutex
	files map[string]*cachedFile
	// idle are the paths of those that nothing uses, oldest first.
	idle []string
}

type cachedFile struct {
	open  func() (*object.File, error)
	users int

	mutex  sync.Mutex
	places map[uint64]debuginfo.Place
}

// debuginfodClient is shared so that each file is fetched once, and a server that keeps failing is dropped for all the dumps.
func (c *Cache) debuginfodClient() *debuginfod.Client {
	c.clientOnce.Do(func() { c.client = debuginfod.FromEnvironment() })
	return c.client
}

// packageStore is shared so that each package is unpacked once.
func (c *Cache) packageStore(options packages.Options) *packages.Store {
	c.packagesOnce.Do(func() { c.packages = packages.NewStore(c.search.packages(), c.search.roots, options) })
	return c.packages
}

// acquire returns the file at path, which open gives if it is not at hand. Unless that fails, release must follow.
func (c *Cache) acquire(path string, open func(string) (*object.File, error)) (*object.File, error) {
	c.mutex.Lock()
	if c.files == nil {
		c.files = map[string]*cachedFile{}
	}
	entry := c.files[path]
	if entry == nil {
		entry = &cachedFile{open: sync.OnceValues(func() (*object.File, error) { return open(path) }), places: map[uint64]debuginfo.Place{}}
		c.files[path] = entry
	}
	entry.users++
	c.idle = slices.DeleteFunc(c.idle, func(other string) bool { return other == path })
	c.mutex.Unlock()

	file, err := entry.open()
	if err != nil {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		if c.files[path] == entry {
			delete(c.files, path)
		}
	}
	return file, err
}

func (c *Cache) release(file *object.File) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	entry := c.files[file.Path]
	if entry.users--; entry.users == 0 {
		c.idle = append(c.idle, file.Path)
	}
	c.closeIdle(maxIdle)
}

func (c *Cache) closeIdle(keep int) {
	for ; len(c.idle) > keep; c.idle = c.idle[1:] {
		file, _ := c.files[c.idle[0]].open() // only one that opened can be idle
		file.Close()
		delete(c.files, c.idle[0])
	}
}

// Close releases the files and connections, once every Set is closed.
func (c *Cache) Close() {
	c.client.Close()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.closeIdle(0)
	if c.packages != nil {
		c.packages.Close()
	}
}

// Places is DebugInfo's Resolve, asked only about the addresses that no dump has had.
func (m *Module) Places(addrs []uint64) (places []debuginfo.Place, err error) {
	c := m.set.cache
	c.mutex.Lock()
	entry := c.files[m.DWARF().Path]
	c.mutex.Unlock()
	if entry == nil || m.set.options.Cache == nil {
		return m.DebugInfo().Resolve(addrs)
	}
	entry.mutex.Lock()
	defer entry.mutex.Unlock()
	missing := slices.DeleteFunc(slices.Clone(addrs), func(addr uint64) bool { _, known := entry.places[addr]; return known })
	if len(missing) > 0 {
		found, err := m.DebugInfo().Resolve(missing)
		if err != nil { // it may be this dump's alone, as when a file that lies beside others is missing
			return m.DebugInfo().Resolve(addrs)
		}
		for i, addr := range missing {
			entry.places[addr] = found[i]
		}
	}
	for _, addr := range addrs {
		places = append(places, entry.places[addr])
	}
	return places, nil
}
