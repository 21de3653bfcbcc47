//go:build !unix

package unpack

func releaseZeros([]byte) {}
