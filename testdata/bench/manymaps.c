/* COUNT mappings, one in ten backed by a file. */
#include "fault.h"
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

int main(void)
{
	int data = open("data", O_RDWR | O_CREAT, 0644);

	if (ftruncate(data, 4096))
		return 1;
	for (int i = 0; i < COUNT; i++) {
		/* Alternating protections stop neighbours from merging. */
		int prot = i % 2 ? PROT_READ : PROT_READ | PROT_WRITE;
		char *page = i % 10 == 1 ? mmap(0, 4096, prot, MAP_PRIVATE, data, 0)
					 : mmap(0, 4096, prot, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		if (page == MAP_FAILED)
			return 1;
		if (i % 10 == 0)
			page[0] = 1;
	}
	return fault();
}
