/* Three calls that end in a fault. */
int *volatile nowhere;

__attribute__((noipa)) static int leaf(int n) { return *nowhere + n; }

__attribute__((noipa)) static int middle(int (*next)(int)) { return 3 * (next ? next : leaf)(1); }

__attribute__((noipa)) int outer(int (*next)(int)) { return 5 * middle(next); }

/* Pages of other code, so that a part of the segment can be moved alone. */
__asm__(".text\n.fill 0x6000, 1, 0");
