/* A heap of COUNT GiB with one page in 256 written, under a very short stack. */
#include "fault.h"
#include <sys/mman.h>

int main(void)
{
	size_t size = (size_t)COUNT << 30;
	char *heap = mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (heap == MAP_FAILED)
		return 1;
	madvise(heap, size, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < size; at += 1 << 20)
		heap[at] = 1;
	return fault();
}
