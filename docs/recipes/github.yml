# Each shard triages its own cores, and one job merges the results and gates.
# It assumes that corestack is installed, that `make test` takes a shard's number, and that the
# repository has known-crashes.txt, which may be empty.
name: tests
on: [push, pull_request]

jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v7
      - run: sudo sysctl kernel.core_pattern=core.%e.%p
      - run: corestack run --timeout 30m --json -- make test SHARD=${{ matrix.shard }} >crashes-${{ matrix.shard }}.json
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: crashes-${{ matrix.shard }}
          path: crashes-*.json

  crashes:
    needs: test
    if: always()
    runs-on: ubuntu-latest
    permissions:
      actions: read
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          pattern: crashes-*
          path: shards
          merge-multiple: true
      # Naming each shard makes one that is missing an error.
      - run: corestack triage shards/crashes-{1,2,3}.json --known known-crashes.txt --fail-on new --format markdown >>"$GITHUB_STEP_SUMMARY"
      # The alerts are wanted even when the gate has failed. A private repository needs code scanning to be enabled.
      - id: sarif
        if: ${{ !cancelled() }}
        run: corestack triage shards/crashes-{1,2,3}.json --known known-crashes.txt --format sarif >crashes.sarif
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && steps.sarif.outcome == 'success' }}
        with:
          sarif_file: crashes.sarif
          category: crashes
