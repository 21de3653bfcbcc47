/* A library for bugs.py to load. */
int peek(int *p) { return *p; }

int relay(int (*callback)(void)) { return callback() + 1; }

static int inner(int *p) { return *p; }
static int middle(int *p) { return inner(p) + 1; }
int outer(int *p) { return middle(p) + 1; }
