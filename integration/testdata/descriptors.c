/* Fails under two functions that are called through pointers, in the way that its argument's first letter chooses. */
#include <stdio.h>
#define APART __attribute__((noipa))

struct object { int (*const *methods)(int); };

int *volatile nowhere;
struct object *volatile no_object;
int (*volatile no_function)(int);
int (*volatile wild_function)(int) = (int (*)(int))0x5eed0120;
int (*volatile imported)(const char *) = puts;
__thread int depth;

static APART int leaf(int way)
{
	depth = 2;
	switch (way) {
	case 'n': return no_function(way) + 1;
	case 'w': return wild_function(way) + 1;
	case 'o': return no_object->methods[0](way) + 1;
	}
	return *nowhere + way;
}

APART int middle(int (*callback)(int), int way) { return callback(way) + 1; }

int (*volatile chosen)(int) = leaf;

int main(int count, char **arguments) { return middle(chosen, *arguments[1]) + puts(""); }
