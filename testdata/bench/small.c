/* One thread and a dozen frames, some of them in the C library. */
#include "fault.h"
#include <stdlib.h>

static int compare(const void *a, const void *b) { return fault(); }

static NOINLINE void sort(int *v, size_t n) { qsort(v, n, sizeof *v, compare); }

int main(void)
{
	int v[] = {5, 3, 8, 1, 9, 2, 7, 4};

	sort(v, sizeof v / sizeof *v);
	return v[0];
}
