#include "_cgo_export.h"

int *volatile nowhere;

int fault(void) { return *nowhere; /* @fault */ }

/* Without optimization, its frame is found by a register that Go's code has to give back. */
int bounce(int left) {
	Back(left); /* @bounce */
	return 1;
}
