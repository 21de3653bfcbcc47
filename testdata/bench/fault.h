/* Each workload ends here. COUNT, its size, is defined by tools/bench. */
#define _GNU_SOURCE
#define NOINLINE __attribute__((noipa))

static NOINLINE int fault(void)
{
	int *volatile p = 0;
	return *p;
}
