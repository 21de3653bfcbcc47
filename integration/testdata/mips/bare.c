/* Needs no C library, so that it can be built for any variant of MIPS. */
int *volatile nowhere;

__attribute__((noipa)) int leaf(void) { return *nowhere; }
__attribute__((noipa)) int middle(void) { return leaf() + 1; }
int __start(void) { return middle() + 1; }
