GO ?= go
# Where the guest kernels are, or are to be built. Only `cores` and `integration` need them.
KERNELS ?= build/kernels
KERNEL_IMAGES := $(foreach cpu,sparc64 s390x m68k x86_64 aarch64 riscv64 ppc64le,$(KERNELS)/$(cpu).xz)
LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
ACTIONLINT := github.com/rhysd/actionlint/cmd/actionlint@v1.7.12

export CGO_ENABLED := 0

.PHONY: build demo test lint integration accuracy bench-zos cores clean

build:
	$(GO) build -trimpath -o bin/corestack ./cmd/corestack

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

bench-zos: build
	$(GO) test -tags integration -run '^$$' -bench ZOS -benchtime 10x ./integration

cores: $(KERNEL_IMAGES)
	$(GO) run ./tools/mkcores $(KERNELS)

$(KERNELS)/%.xz:
	testdata/guest/build-kernel $* $(KERNELS)

clean:
	rm -rf bin
