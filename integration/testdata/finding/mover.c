/* Moves the code of the file that holds an address to other memory, as the helpers for huge pages do. */
#define _GNU_SOURCE
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { IN_FILE = 1, ALL_SEGMENTS = 2, ONE_PAGE = 4, UNDUMPED = 8 };

static int how;

static void move(size_t start, size_t end, int flags) {
	int file = how & IN_FILE ? memfd_create("huge", 0) : -1;
	if (file >= 0 && ftruncate(file, end - start)) _exit(1);
	char *copy = mmap(0, end - start, PROT_READ | PROT_WRITE, file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, file, 0);
	memcpy(copy, (void *)start, end - start);
	mprotect(copy, end - start, PROT_READ | (flags & PF_X ? PROT_EXEC : 0) | (flags & PF_W ? PROT_WRITE : 0));
	if (how & UNDUMPED) madvise(copy, end - start, MADV_DONTDUMP);
	if (mremap(copy, end - start, end - start, MREMAP_MAYMOVE | MREMAP_FIXED, start) == MAP_FAILED) _exit(1);
}

static int visit(struct dl_phdr_info *file, size_t size, void *inside) {
	size_t page = getpagesize(), address = (size_t)inside - file->dlpi_addr;
	int holds = 0;
	for (int i = 0; i < file->dlpi_phnum; i++) holds |= address - file->dlpi_phdr[i].p_vaddr < file->dlpi_phdr[i].p_memsz;
	for (int i = 0; holds && i < file->dlpi_phnum; i++) {
		ElfW(Phdr) segment = file->dlpi_phdr[i];
		size_t start = file->dlpi_addr + segment.p_vaddr, end = start + segment.p_memsz;
		if (how & ONE_PAGE) start = (size_t)inside, end = start + 1;
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X || how & ALL_SEGMENTS)) move(start & -page, (end + page - 1) & -page, segment.p_flags);
	}
	return holds;
}

void move_code(void *inside, int options) {
	how = options;
	dl_iterate_phdr(visit, inside);
}
