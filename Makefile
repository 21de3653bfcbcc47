GO ?= go
# Where the guest kernels are, or are to be built. Only `cores`, `integration` and `bench` need them.
KERNELS ?= build/kernels
KERNEL_IMAGES := $(foreach cpu,sparc64 s390x m68k x86_64 aarch64 riscv64 ppc64le,$(KERNELS)/$(cpu).xz)
# The integration tests need these only with ALL_ABIS=1.
OPTIONAL_IMAGES := $(KERNELS)/mips64.xz $(KERNELS)/ppc64.xz
LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
ACTIONLINT := github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
SCRIPTS := .ci/run testdata/guest/build-kernel testdata/releases/fetch

# Most of a short run's memory is the binary's own pages, so it is kept small. debuginfod needs no HTTP/2.
BUILD_FLAGS := -trimpath -tags nethttpomithttp2 -ldflags '-s -w -funcalign=16'

VERSION := $(shell cat cmd/corestack/VERSION)
PREFIX ?= /usr/local
LINUX_CPUS := amd64 arm64 s390x ppc64le riscv64
TARGETS := $(addprefix linux/,$(LINUX_CPUS)) darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
RELEASE := $(GO) run ./tools/release
NOTICES := build/share/doc/corestack/THIRD_PARTY_NOTICES.txt
# $(call package,FORMAT,CPU,BINARY). nfpm has a module file of its own, which keeps its dependencies out of ours.
package = VERSION=$(VERSION) ARCH=$(2) BINARY=$(3) $(GO) tool -modfile packaging/tools.mod nfpm package -f packaging/nfpm.yaml -p $(1) -t dist/

RELEASES ?= build/releases
FUZZTIME ?= 5m
ROUNDS ?= 10000

export GO
export CGO_ENABLED := 0

.PHONY: build share install deb dist demo test race lint integration versions accuracy fuzz damage bench cores clean

build:
	$(GO) build $(BUILD_FLAGS) -o bin/corestack ./cmd/corestack

# What is installed beside the program, laid out as under PREFIX/share.
share:
	rm -rf build/share
	mkdir -p $(addprefix build/share/,man/man1 doc/corestack bash-completion/completions zsh/site-functions fish/vendor_completions.d)
	$(GO) build -trimpath -tags manual -o build/describe ./cmd/corestack
	build/describe manual build/share/man/man1
	$(RELEASE) gzip build/share/man/man1/*.1
	build/describe completion bash >build/share/bash-completion/completions/corestack
	build/describe completion zsh >build/share/zsh/site-functions/_corestack
	build/describe completion fish >build/share/fish/vendor_completions.d/corestack.fish
	cp -R README.md CHANGELOG.md docs build/share/doc/corestack
	$(RELEASE) notices $(NOTICES) $(TARGETS)
	chmod -R u=rwX,go=rX build/share

install: build share
	umask 022 && mkdir -p "$(DESTDIR)$(PREFIX)/bin" "$(DESTDIR)$(PREFIX)/share" && cp -R build/share/. "$(DESTDIR)$(PREFIX)/share"
	install -m 755 bin/corestack "$(DESTDIR)$(PREFIX)/bin/corestack"

deb: share
	mkdir -p dist
	GOOS=linux $(GO) build $(BUILD_FLAGS) -o build/packaged ./cmd/corestack
	$(call package,deb,$$($(GO) env GOARCH),build/packaged)

dist: share
	rm -rf dist
	for target in $(TARGETS); do \
		export GOOS=$${target%/*} GOARCH=$${target#*/}; \
		$(GO) build $(BUILD_FLAGS) -o dist/corestack_$(VERSION)_$${GOOS}_$$GOARCH$$($(GO) env GOEXE) ./cmd/corestack || exit; \
	done
	for cpu in $(LINUX_CPUS); do for format in deb rpm; do \
		$(call package,$$format,$$cpu,dist/corestack_$(VERSION)_linux_$$cpu) || exit; \
	done; done
	cp $(NOTICES) dist
	$(RELEASE) sums dist

demo: build
	@for core in sparc64/orders s390x/cache m68k/hook sparc/recursion s390/threads; do \
		printf '\n$$ corestack bt %s\n' testdata/cores/$$core.core; \
		bin/corestack bt --strict testdata/cores/$$core.core || exit; \
	done
	@for dump in cores/zos/le31-u4039.gz 'cores/zos/cxx.gz --format celqtbck' ceedump/threads.txt \
			'listing/payroll-job.txt --listing testdata/listing/payroll.lst'; do \
		printf '\n$$ corestack bt --brief testdata/%s\n' "$$dump"; \
		bin/corestack bt --strict --brief testdata/$$dump || exit; \
	done

test:
	$(GO) test ./...

# These packages work in parallel on shared state. The race detector needs cgo, and so a C compiler.
race:
	CGO_ENABLED=1 $(GO) test -race ./internal/triage/... ./internal/module/...

lint:
	@unformatted=$$(gofmt -l cmd integration internal tools) && test -z "$$unformatted" || \
		{ echo "run gofmt on: $$unformatted"; exit 1; }
	$(GO) vet -tags integration,manual,damage ./...
	GOOS=windows $(GO) vet ./cmd/... ./internal/...
	$(GO) run $(LINT) run
	$(GO) run $(ACTIONLINT) docs/recipes/github.yml
	shellcheck $(SCRIPTS)

# StoppedAnywhere is slow, and is left to `accuracy`. StoppedAtEachNewInstruction is its short form.
integration: $(KERNEL_IMAGES) $(if $(ALL_ABIS),$(OPTIONAL_IMAGES))
	KERNELS=$(abspath $(KERNELS)) $(GO) test -tags integration -count=1 -timeout 30m -skip StoppedAnywhere ./integration

# The first run downloads about 6 GB of other releases into RELEASES.
versions:
	testdata/releases/fetch $(RELEASES)
	RELEASES=$(abspath $(RELEASES)) $(GO) test -tags integration -count=1 -timeout 60m -v -run Releases ./integration

accuracy:
	ALL_ABIS=1 $(GO) test -tags integration -count=1 -timeout 30m -v -run 'Accuracy|StoppedAnywhere|StoppedAtEachNewInstruction' ./integration

# ONLY is a pattern for the targets' names. An input that fails is left in its package's testdata/fuzz.
fuzz:
	for package in $$($(GO) list ./...); do for target in $$($(GO) test -tags damage -list 'Fuzz.*$(ONLY)' $$package | grep ^Fuzz); do \
		$(GO) test -tags damage -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 30x $$package || exit; \
	done; done

damage: build
	DAMAGE_ROUNDS=$(ROUNDS) $(GO) test -tags damage -count=1 -timeout 0 -v -run Campaign ./cmd/corestack

# ROWS names some of those in docs/performance.md.
bench: build $(foreach cpu,sparc64 s390x m68k,$(KERNELS)/$(cpu).xz)
	$(GO) run ./tools/bench $(KERNELS) build/bench $(ROWS)

cores: $(KERNEL_IMAGES) $(OPTIONAL_IMAGES)
	$(GO) run ./tools/mkcores $(KERNELS)

$(KERNELS)/%.xz:
	testdata/guest/build-kernel $* $(KERNELS)

clean:
	rm -rf bin dist build/share build/describe build/packaged build/damage
