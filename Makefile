GO ?= go
# Where the guest kernels are, or are to be built. Only `cores`, `integration` and `bench` need them.
KERNELS ?= build/kernels
KERNEL_IMAGES := $(foreach cpu,sparc64 s390x m68k x86_64 aarch64 riscv64 ppc64le,$(KERNELS)/$(cpu).xz)
LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
ACTIONLINT := github.com/rhysd/actionlint/cmd/actionlint@v1.7.12

# Most of a short run's memory is the binary's own pages, so it is kept small. debuginfod needs no HTTP/2.
BUILD_FLAGS := -trimpath -tags nethttpomithttp2 -ldflags '-s -w -funcalign=16'

export CGO_ENABLED := 0

.PHONY: build demo test lint integration accuracy bench cores clean

build:
	$(GO) build $(BUILD_FLAGS) -o bin/corestack ./cmd/corestack

demo: build
	@for core in sparc64/orders s390x/cache m68k/hook sparc/recursion s390/threads; do \
		printf '\n$$ corestack bt %s\n' testdata/cores/$$core.core; \
		bin/corestack bt --strict testdata/cores/$$core.core || exit; \
	done
	@for dump in cores/zos/le31-u4039.gz 'cores/zos/cxx.gz --format celqtbck' ceedump/threads.txt; do \
		printf '\n$$ corestack bt --brief testdata/%s\n' "$$dump"; \
		bin/corestack bt --strict --brief testdata/$$dump || exit; \
	done

test:
	$(GO) test ./...

lint:
	@unformatted=$$(gofmt -l cmd integration internal tools) && test -z "$$unformatted" || \
		{ echo "run gofmt on: $$unformatted"; exit 1; }
	$(GO) vet -tags integration ./...
	$(GO) run $(LINT) run
	$(GO) run $(ACTIONLINT) docs/recipes/github.yml

integration: $(KERNEL_IMAGES)
	KERNELS=$(abspath $(KERNELS)) $(GO) test -tags integration -count=1 -timeout 30m -skip StoppedAnywhere ./integration

accuracy:
	$(GO) test -tags integration -count=1 -timeout 30m -v -run 'Accuracy|StoppedAnywhere' ./integration

# ROWS names some of those in docs/performance.md.
bench: build $(foreach cpu,sparc64 s390x m68k,$(KERNELS)/$(cpu).xz)
	$(GO) run ./tools/bench $(KERNELS) build/bench $(ROWS)

cores: $(KERNEL_IMAGES)
	$(GO) run ./tools/mkcores $(KERNELS)

$(KERNELS)/%.xz:
	testdata/guest/build-kernel $* $(KERNELS)

clean:
	rm -rf bin
