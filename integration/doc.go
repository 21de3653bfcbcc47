// Package integration holds the tests that need a real C library, Debian's
// cross toolchains or QEMU. They compare corestack with binutils and LLVM, and
// run it on cores that kernels write during the test. `make integration` runs them.
package integration
