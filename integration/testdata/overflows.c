// Stack overflows of several shapes. SHAPE names the function that starts one, and with IN_THREAD a thread runs it.
// A function whose name starts with past_ has returned by then, or may have.
#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>

#define KEEP __attribute__((noipa))
#define STACK (1 << 20)

static volatile int after;
// The increment keeps a call from becoming a jump.
#define CALL(call) do { call; after++; } while (0)

KEEP void pong(void);
KEEP void ping(void) { CALL(pong()); }
KEEP void pong(void) { CALL(ping()); }

KEEP void past_descend(int levels) { if (levels) CALL(past_descend(levels - 1)); }

// The next level's room keeps the frames of the helper.
KEEP void large(void) { volatile char room[30000]; CALL(past_descend(20)); CALL(large()); after = room[0]; }
KEEP void huge(void) { volatile char room[100000]; CALL(huge()); after = room[0]; }

KEEP void printing(void) { char text[40]; snprintf(text, sizeof text, "%f", after * 0.5); CALL(printing()); }

// The order of these calls has no period.
static unsigned seed = 1;
KEEP void term(void);
KEEP void factor(void) { volatile char room[200]; CALL(term()); after = room[0]; }
KEEP void term(void) { seed = seed * 1103515245 + 12345; if (seed >> 16 & 1) CALL(factor()); else CALL(term()); }

// Here one frame overflows the stack, and the recursion is over.
KEEP void giant(void) { volatile char room[2 * STACK]; room[0] = 0; }
KEEP void finished(void) { CALL(past_descend(2000)); CALL(giant()); }

KEEP void *run(void *unused) { CALL(SHAPE()); return 0; }

int main(void) {
  setrlimit(RLIMIT_STACK, &(struct rlimit){STACK, STACK});
#ifdef IN_THREAD
  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK);
  pthread_create(&thread, &attributes, run, 0);
  pthread_join(thread, 0);
#else
  CALL(run(0));
#endif
}
