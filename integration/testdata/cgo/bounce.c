#include <unistd.h>

#include "_cgo_export.h"

int *volatile nowhere;

int fault(void) { return *nowhere; /* @fault */ }

static int step(int n) { return n * 3 + 1; }

void spin(void) {
	for (int n = 0;;) n = step(n);
}

void block(void) {
	for (;;) pause();
}

/* Without optimization, its frame is found by a register that Go's code has to give back. */
int bounce(int left) {
	Back(left); /* @bounce */
	return 1;
}
