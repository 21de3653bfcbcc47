/* COUNT threads, each blocked in the C library below 30 calls. */
#include "fault.h"
#include <pthread.h>
#include <unistd.h>

enum { DEPTH = 30, STACK = 64 << 10 };
static pthread_barrier_t ready;

static NOINLINE int descend(int depth)
{
	if (depth > 1)
		return descend(depth - 1) + 1;
	pthread_barrier_wait(&ready);
	return pause();
}

static void *worker(void *arg)
{
	descend(DEPTH);
	return arg;
}

int main(void)
{
	pthread_attr_t attr;
	pthread_t thread;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK);
	pthread_barrier_init(&ready, 0, COUNT);
	for (int i = 1; i < COUNT; i++)
		if (pthread_create(&thread, &attr, worker, 0))
			return 1;
	pthread_barrier_wait(&ready);
	sleep(1); /* let every worker reach pause() */
	return fault();
}
