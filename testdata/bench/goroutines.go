// This program parks as many goroutines as COUNT says, in four ways, and then panics.
package main

import (
	"os"
	"strconv"
	"sync"
	"time"
)

var (
	started sync.WaitGroup
	ledger  sync.Mutex
	jobs    = make(chan int)
	quit    = make(chan int)
)

func choose() {
	select {
	case <-jobs:
	case <-quit:
	}
}

func work(wait func()) {
	started.Done()
	wait()
}

func main() {
	count, _ := strconv.Atoi(os.Getenv("COUNT"))
	waits := []func(){func() { <-jobs }, ledger.Lock, func() { time.Sleep(time.Hour) }, choose}
	ledger.Lock()
	started.Add(count)
	for i := range count {
		go work(waits[i%len(waits)])
	}
	started.Wait()
	panic("stop")
}
