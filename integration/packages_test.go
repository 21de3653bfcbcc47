//go:build integration

package integration

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/tools/guest"
)

// packagedTree builds the program twice, so that dwz has something to share, and lays out what Debian's two packages would hold.
const packagedTree = `
	$GCC -g -DTWIN -Wl,--build-id=uuid && mv app twin
	$GCC -g && cp app unstripped
	id=$(readelf -n app | awk '/Build ID/ {print $3}')
	mkdir -p bin/usr/bin dbg/usr/lib/debug/.dwz "dbg/usr/lib/debug/.build-id/$(echo $id | cut -c-2)"
	dwz -m dbg/usr/lib/debug/.dwz/orders.debug -M /usr/lib/debug/.dwz/orders.debug app twin
	objcopy --only-keep-debug --compress-debug-sections app "dbg/usr/lib/debug/.build-id/$(echo $id | cut -c-2)/$(echo $id | cut -c3-).debug"
	strip app && cp app bin/usr/bin/app && ln bin/usr/bin/app bin/usr/bin/twin && ln -s app bin/usr/bin/link
`

const debs = `
	deb() {
		mkdir -p $1/DEBIAN out
		printf 'Package: %s\nVersion: 1:2.4-1\nArchitecture: amd64\nMaintainer: none\nDescription: test\n' $2 >$1/DEBIAN/control
		dpkg-deb -Z$3 --build $1 out
	}
`

// rpms lets rpmbuild split off the debug file, as a distribution's build does.
const rpms = `
	cat >orders.spec <<-END
		Name: orders
		Epoch: 1
		Version: 2.4
		Release: 1
		Summary: test
		License: none
		%description
		%debug_package
		%prep
		%setup -q -c -T
		%install
		install -D $PWD/unstripped %{buildroot}/usr/bin/app
		ln %{buildroot}/usr/bin/app %{buildroot}/usr/bin/twin
		%files
		/usr/bin/*
	END
	rpm() {
		rpmbuild -bb --quiet --define "_topdir $PWD/top" --define "_rpmdir $PWD/out" --define "_binary_payload $1" \
			--undefine _debugsource_packages --define '_build_id_links compat' --undefine _unique_build_ids --define '_no_recompute_build_ids 1' orders.spec
	}
`

// TestPackages reads what the real tools write.
func TestPackages(t *testing.T) {
	native := slices.DeleteFunc(slices.Clone(guest.ABIs), func(abi guest.ABI) bool { return abi.Arch != "x86-64" })
	forEach(t, native, func(t target) {
		root := t.TempDir()
		build := filepath.Join(root, "build")
		t.shell(build, packagedTree)
		t.shell(filepath.Join(root, "noted"), `$GCC -Xlinker '--package-metadata={"type":"deb","name":"orders","version":"2.4-1"}'`)
		cores := t.crashInGuest(root, "/build/app", "/noted/app")

		noted := t.backtrace(cores[1], module.Options{})
		if got := noted.Modules[0].Package.String(); got != "orders 2.4-1" || !hasWarning(noted, "get the package orders 2.4-1") {
			t.Errorf("the note gives %q, and the warnings %v", got, noted.Warnings)
		}

		const packaged = "orders 1:2.4-1"
		for _, form := range []struct{ recipe, want string }{
			{recipe: "deb bin orders xz; deb dbg orders-dbgsym zstd", want: packaged},
			{recipe: "deb bin orders gzip; deb dbg orders-dbgsym none", want: packaged},
			{recipe: "rpm w9.gzdio", want: packaged},
			{recipe: "rpm w6.xzdio", want: packaged},
			{recipe: "rpm w19.zstdio", want: packaged},
			{recipe: "rpm w9.bzdio", want: packaged},
			{recipe: "rpm w6.lzdio", want: packaged},
			{recipe: "mkdir out; tar cf - bin | xz --x86 --lzma2 >out/a.tar.xz; tar cjf out/b.tar.bz2 dbg"},
			{recipe: "mkdir out; tar czf a.tgz bin; zip -qry -Z bzip2 out/a.zip a.tgz dbg"},
		} {
			t.check(os.RemoveAll(filepath.Join(build, "out")))
			t.shell(build, debs+rpms+form.recipe)
			r := t.backtrace(cores[0], module.Options{Search: []string{filepath.Join(build, "out")}})
			t.expectOrders(form.recipe, r)
			if got := r.Modules[0].Package.String(); got != form.want || len(r.Warnings) > 0 {
				t.Errorf("%s gives the package %q, and the warnings %v", form.recipe, got, r.Warnings)
			}
		}
	})
}

func hasWarning(r *report.Report, text string) bool {
	return slices.ContainsFunc(r.Warnings, func(w report.Warning) bool { return strings.Contains(w.Message, text) })
}
