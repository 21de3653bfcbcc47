/* A healthy program whose threads contend for every kind of lock, always in one order.
   It is aborted after as many microseconds as its argument says. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

enum { WORKERS = 8, LOCKS = 4, STACK = 128 << 10 };
pthread_mutex_t locks[LOCKS];
pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
pthread_attr_t small;
volatile unsigned work;

static void *helper(void *arg)
{
	pthread_mutex_lock(&locks[LOCKS - 1]);
	work++;
	pthread_mutex_unlock(&locks[LOCKS - 1]);
	return arg;
}

static void *worker(void *arg)
{
	unsigned seed = (size_t)arg;
	for (;;) {
		int taken = rand_r(&seed), writes = rand_r(&seed) % 2;
		for (int i = 0; i < LOCKS; i++)
			if (taken >> i & 1)
				pthread_mutex_lock(&locks[i]);
		(writes ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&table);
		for (int i = rand_r(&seed) % 2000; i > 0; i--)
			work++;
		pthread_rwlock_unlock(&table);
		for (int i = 0; i < LOCKS; i++)
			if (taken >> i & 1)
				pthread_mutex_unlock(&locks[i]);

		pthread_t thread;
		if (rand_r(&seed) % 16 == 0 && !pthread_create(&thread, &small, helper, 0))
			pthread_join(thread, 0);
	}
}

int main(int argc, char **argv)
{
	pthread_mutexattr_t attr;
	pthread_mutexattr_init(&attr);
	pthread_mutex_init(&locks[0], &attr);
	pthread_mutexattr_setrobust(&attr, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(&locks[1], &attr);
	pthread_mutexattr_init(&attr);
	pthread_mutexattr_setprotocol(&attr, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(&locks[2], &attr);
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, STACK);

	pthread_t thread;
	size_t delay = atoi(argv[argc - 1]);
	for (size_t i = 0; i < WORKERS; i++)
		pthread_create(&thread, &small, worker, (void *)(delay + i));
	timer_t timer;
	struct sigevent abort_it = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGABRT};
	struct itimerspec once = {.it_value.tv_nsec = 1000 * delay};
	if (timer_create(CLOCK_MONOTONIC, &abort_it, &timer) || timer_settime(timer, 0, &once, 0))
		return 1;
	worker(0);
}
