/* Passes through eight of the COUNT copies of unit.cc, from the first to the last. */
#include "fault.h"

enum { HOPS = 8 };
extern void (*const __start_units[])(int (*next)(void));
int hop;

static int next(void)
{
	if (hop == HOPS)
		return fault();
	__start_units[hop++ * (COUNT - 1) / (HOPS - 1)](next);
	return 0;
}

int main(void) { return next(); }
