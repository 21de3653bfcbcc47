/* Maps two libraries from one archive, one after the other, as Android's linker does. The first calls into the second. */
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

typedef int entry(int (*next)(int));

static entry *second;

static entry *load(int archive, off_t offset, char *base) {
	static char head[4096];
	if (pread(archive, head, sizeof head, offset) < 0) _exit(1);
	ElfW(Ehdr) *header = (void *)head;
	ElfW(Phdr) *segment = (void *)(head + header->e_phoff);
	for (int i = 0; i < header->e_phnum; i++, segment++) {
		if (segment->p_type != PT_LOAD) continue;
		size_t slack = segment->p_vaddr % getpagesize();
		int protection = PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0) | (segment->p_flags & PF_W ? PROT_WRITE : 0);
		mmap(base + segment->p_vaddr - slack, segment->p_memsz + slack, protection, MAP_PRIVATE | MAP_FIXED, archive, offset + segment->p_offset - slack);
		for (size_t zeroed = segment->p_filesz; zeroed < segment->p_memsz; zeroed++) base[segment->p_vaddr + zeroed] = 0;
	}
	return (entry *)(base + header->e_entry);
}

__attribute__((noipa)) static int between(int n) { return second(0) + n; }

int main(void) {
	int archive = open(ARCHIVE, O_RDONLY);
	char *space = mmap(0, 3 * STRIDE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	/* The archive's start is also mapped, as data. */
	mmap(space, 4096, PROT_READ, MAP_PRIVATE | MAP_FIXED, archive, 0);
	entry *first = load(archive, 2 * STRIDE, space + STRIDE);
	second = load(archive, STRIDE, space + 2 * STRIDE);
	return first(between) + 1;
}
