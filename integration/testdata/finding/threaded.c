#include <pthread.h>
#include <string.h>
#include <unistd.h>

char *volatile no_text;

static int measure(int n) { return strlen(no_text) + n; }

int outer(int (*next)(int));

static pthread_barrier_t started;

static void *idle(void *unused) {
	pthread_barrier_wait(&started);
	return (char *)unused + pause();
}

static void *work(void *first) {
	pthread_join((pthread_t)first, 0);
	return (char *)first + outer(measure);
}

/* The first thread has ended before the fault, so that no thread's registers lead to the first stack. */
int main(void) {
	pthread_t thread;
	pthread_barrier_init(&started, 0, 2);
	pthread_create(&thread, 0, idle, 0);
	pthread_barrier_wait(&started);
	pthread_create(&thread, 0, work, (void *)pthread_self());
	pthread_exit(0);
}
