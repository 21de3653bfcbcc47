/* A library of program.c. */
#include <pthread.h>
#include <unistd.h>

int interposed = 1, copied = 2;
static volatile int retries = 53;
__thread long quota = 5;

void set_quota(long n) { quota = n + retries - 53; }

void bump(void)
{
	interposed++;
	copied++;
}

void sleep_in_library(pthread_barrier_t *ready)
{
	pthread_barrier_wait(ready);
	for (;;)
		pause();
}
