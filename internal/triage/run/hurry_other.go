//go:build !linux

package run

func hurry() (stop func()) { return func() {} }
