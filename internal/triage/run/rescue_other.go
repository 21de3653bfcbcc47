//go:build !linux

package run

type rescuer struct{}

func startRescuer(func(path string) bool) *rescuer { return nil }

func (*rescuer) watch(string) {}

func (*rescuer) finish() []*heldFile { return nil }
