// Stack overflows of several shapes. SHAPE names the function that starts one, and with IN_THREAD a thread runs it.
// With ABOVE_TEXT too, read-only memory lies below that thread's stack.
// A function whose name starts with past_ has returned by then, or may have.
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define KEEP __attribute__((noipa))
#define STACK (1 << 20)
// No frame of a thread jumps this far, so it does not matter what the kernel has put further down.
#define GUARD (1 << 16)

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
#ifdef ABOVE_TEXT
  char *text = mmap(0, GUARD + STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memset(text, 'x', GUARD);
  mprotect(text, GUARD, PROT_READ);
  pthread_attr_setstack(&attributes, text + GUARD, STACK);
#else
  pthread_attr_setstacksize(&attributes, STACK);
  pthread_attr_setguardsize(&attributes, GUARD);
#endif
  pthread_create(&thread, &attributes, run, 0);
  pthread_join(thread, 0);
#else
  CALL(run(0));
#endif
}
