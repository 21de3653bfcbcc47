// Fails in the way that its argument names, on a thread that is not the first. A comment @NAME marks the line to blame.
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noipa))

int *volatile nowhere;

APART int fetch(void)
{
	*nowhere = 1; /* @fetch */
	return 0;
}

APART int check_size(int n)
{
	assert(n < 10); /* @check_size */
	return n;
}

APART int give_up(void)
{
	abort(); /* @give_up */
}

APART int free_twice(void)
{
	void *volatile block = malloc(24);
	free(block);
	free(block); /* @free_twice */
	return 0;
}

APART int overrun(int n)
{
	char name[8];
	memset(name, 'x', n); /* @overrun */
	return name[n / 2];
}

APART int descend(int n) { volatile char pad[200]; pad[0] = n; return descend(n + 1) + pad[0]; /* @descend */ }

static void *worker(void *way)
{
	long result = 0;
	if (!strcmp(way, "fetch")) result = fetch();
	if (!strcmp(way, "check_size")) result = check_size(11);
	if (!strcmp(way, "give_up")) result = give_up();
	if (!strcmp(way, "free_twice")) result = free_twice();
	if (!strcmp(way, "overrun")) result = overrun(64);
	if (!strcmp(way, "descend")) result = descend(0);
	return (void *)(result + 1);
}

int main(int count, char **arguments)
{
	pthread_attr_t small;
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 256 << 10);
	pthread_t thread;
	pthread_create(&thread, &small, worker, arguments[1]);
	return pthread_join(thread, 0);
}
