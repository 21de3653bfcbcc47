/* With no argument it fills its heap and fails. With one, it and a child hang. */
#include <assert.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define APART __attribute__((noipa))

static APART int await_child(void) { return pause() + 1; }

static APART int await_parent(void)
{
	signal(SIGABRT, SIG_IGN);
	return pause() + 1;
}

static APART int audit(unsigned *heap)
{
	assert(heap == NULL);
	return 0;
}

int main(int count, char **arguments)
{
	if (count > 1)
		return (fork() ? await_child() : await_parent()) + 1;
	unsigned *heap = malloc(256 << 20), random = 1;
	for (int i = 0; i < 64 << 20; i++)
		heap[i] = random = random * 1664525 + 1013904223;
	return audit(heap) + 1;
}
