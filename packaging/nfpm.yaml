# The Makefile sets the variables, and puts in build/share what is the same for every CPU.
name: corestack
version: ${VERSION}
arch: ${ARCH}
section: devel
maintainer: The corestack authors
description: |-
  Backtraces from core dumps of any CPU, on any machine
  corestack prints the cause and the stacks in an ELF core, a z/OS dump or a
  CEEDUMP, and groups many dumps by bug. It needs no debugger or toolchain.
contents:
  - src: ${BINARY}
    dst: /usr/bin/corestack
    expand: true
    file_info: {mode: 0755}
  - src: build/share/man/man1/*
    dst: /usr/share/man/man1/
  - src: build/share/doc/corestack
    dst: /usr/share/doc/corestack
    type: tree
  - src: build/share/bash-completion/completions/corestack
    dst: /usr/share/bash-completion/completions/corestack
  - src: build/share/fish/vendor_completions.d/corestack.fish
    dst: /usr/share/fish/vendor_completions.d/corestack.fish
  - src: build/share/zsh/site-functions/_corestack
    dst: /usr/share/zsh/vendor-completions/_corestack
    packager: deb
  - src: build/share/zsh/site-functions/_corestack
    dst: /usr/share/zsh/site-functions/_corestack
    packager: rpm
