int outer(int (*next)(int));

__attribute__((constructor)) static void construct(void) { *(volatile int *)8 = outer(0); }
