package main

import "testing"

func TestHelper(t *testing.T) { receive() }
func TestBusy(t *testing.T)   { poll() }

func TestClosure(t *testing.T) {
	t.Run("quick", func(*testing.T) {})
	t.Run("slow", func(*testing.T) { receive() })
}

func check(*testing.T) { receive() }

func TestFunction(t *testing.T) { t.Run("slow", check) }

func TestParallel(t *testing.T) {
	t.Parallel()
	t.Run("slow", func(t *testing.T) {
		t.Parallel()
		tick()
	})
}

// With TestHelper, it never gets its turn.
func TestAfterwards(t *testing.T) { t.Parallel() }
