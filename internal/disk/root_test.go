//go:build unix

package disk_test

import (
	"testing"

	"corestack/internal/disk"
)

func TestBeside(t *testing.T) {
	for _, test := range []struct {
		root            disk.Root
		dir, name, want string
	}{
		{root: "/target", dir: "/target/usr/bin", name: "../lib/a.dwo", want: "/target/usr/lib/a.dwo"},
		{root: "/target", dir: "/target/usr/bin", name: "../../../../etc/a.dwo", want: "/target/etc/a.dwo"},
		{root: "/target", dir: "/cores", name: "/build/a.dwo", want: "/cores/build/a.dwo"},
		{root: "/target", dir: "/cores", name: "x/../../etc/a.dwo"},
		{root: "/target", dir: "/target2", name: "../a.dwo"},
		{root: disk.Host, dir: "/cores", name: "../build/a.dwo", want: "/build/a.dwo"},
	} {
		if got := test.root.Beside(test.dir, test.name); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}
