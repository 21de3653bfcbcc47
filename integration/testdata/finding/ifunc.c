int outer(int (*next)(int));

static int chosen(int (*next)(int)) { return outer(next) + 1; }

static void *choose(void) { return chosen; }

int indirect(int (*next)(int)) __attribute__((ifunc("choose")));

int main(void) { return indirect(0) + 1; }
