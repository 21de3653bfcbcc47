/* Each case faults in leaf, after tail calls. The last character of the command picks one. */
#include <string.h>

#define KEEP __attribute__((noinline))
int *volatile nowhere;
volatile int odd = 1;

KEEP int leaf(int n) { return *nowhere + n; /* @leaf */ }

/* One path, with a jump in an inlined call, and another jump that leads elsewhere. */
KEEP int harmless(int n) { return n * odd; }
static inline int passing(int n) { return leaf(n + 1); /* @passing */ }
KEEP int middle(int n) { return passing(n * 3); /* @middle */ }
KEEP int outer(int n) {
	if (!odd)
		return harmless(n);
	return middle(n * 2); /* @outer */
}

/* Two paths, which have only their first and last jumps in common. */
KEEP int joined(int n) { return leaf(n + 2); /* @joined */ }
KEEP int left(int n) { return joined(n + 3); }
KEEP int right(int n) { return joined(n * 5); }
KEEP int forked(int n) {
	if (odd)
		return left(n);
	return right(n + 7);
}
KEEP int before(int n) { return forked(n + 4); /* @before */ }

/* The jump that was taken goes through memory, and clang's DWARF lists only the other. */
int (*hook)(int) = leaf;
KEEP int decoy(int n) { return leaf(n + 9); }
KEEP int hooked(int n) {
	if (odd)
		return hook(n);
	return decoy(n + 1);
}

/* Tail calls that go round. */
KEEP int ping(int n);
KEEP int pong(int n) { return ping(n - odd); }
KEEP int ping(int n) {
	if (n > 0)
		return pong(n - 1);
	return leaf(n); /* @ping */
}

int main(int argc, char **argv) {
	const char *last = argv[argc - 1];
	switch (last[strlen(last) - 1]) {
	case '1': return outer(argc) + 1; /* @one */
	case '2': return before(argc) + 2; /* @two */
	case '3': return hooked(argc) + 3; /* @three */
	default: return ping(argc * 9) + 4; /* @four */
	}
}
