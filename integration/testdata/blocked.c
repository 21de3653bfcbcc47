// Threads that block in many ways, and one that crashes. They start in the order of the enum, so their ids have that order.
// A function whose name starts with past_ has returned by then, and has left its frames on the stack.
#define _GNU_SOURCE
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define KEEP __attribute__((noipa))
#define STACK (128 << 10)

enum { MAIN, MUTEX, CONDITION, JOIN, READ, SLEEP, POLL, SPIN, IN_DATA, IN_HEAP, IN_MAIN, UNGUARDED, TWIN_1, TWIN_2, TWIN_3,
       BELOW, WITHIN, PUSHED, SHALLOWER, HANDLER, HANDLED, TASKS, SEMAPHORE, CRASH, THREADS };

static int ids[THREADS];
static volatile int after;
static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER, guard = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static sem_t tokens;
static pthread_t threads[THREADS];
static int empty[2], full[2];
static char own_stack[STACK] __attribute__((aligned(16)));

// The increment keeps a call from becoming a jump.
#define CALL(call) do { call; after++; } while (0)
#define THREAD(name, body) \
  KEEP void name##_waits(void) { CALL(body); } \
  KEEP void *name##_thread(void *id) { *(int *)id = gettid(); CALL(name##_waits()); return 0; }

KEEP void take(int *pipe) { char byte; CALL(read(pipe[0], &byte, 1)); }
KEEP void descend(int levels, int *pipe) { if (levels) CALL(descend(levels - 1, pipe)); else CALL(take(pipe)); }

THREAD(mutex, pthread_mutex_lock(&held))
THREAD(condition, pthread_mutex_lock(&guard); pthread_cond_wait(&never, &guard))
THREAD(join, pthread_join(threads[gettid() == ids[JOIN] ? MUTEX : READ], 0))
THREAD(read, take(empty))
THREAD(sleep, sleep(999))
THREAD(poll, poll(0, 0, -1))
// sem_wait makes a call and then a tail call, whose frame keeps the first return address.
THREAD(semaphore, sem_init(&tokens, 0, 0); sem_wait(&tokens))
THREAD(spin, while (ids[MAIN]) {})
THREAD(twin, descend(gettid() % 3, empty))

// These have room that they never write, so that other frames survive in it.
KEEP void past_roomy(void) { volatile char room[3000]; room[1500] = 0; CALL(take(full)); }
KEEP void roomy(void) { volatile char room[3000]; room[1500] = 0; CALL(take(empty)); }
KEEP void past_narrow(void) { CALL(take(full)); }
KEEP void narrow(void) { CALL(take(empty)); }
KEEP void past_pushed(int a, int b, int c, int d, int e, int f, int g, int h) { CALL(past_roomy()); }

THREAD(below, past_roomy(); narrow())
THREAD(within, past_narrow(); roomy())
THREAD(pushed, past_pushed(1, 2, 3, 4, 5, 6, 7, 8); roomy())
THREAD(shallower, descend(40, full); descend(2, empty))

KEEP void on_signal(int number) { CALL(take(empty)); }
KEEP void past_on_signal(int number) { CALL(past_roomy()); }
THREAD(handler, raise(SIGUSR1))
THREAD(handled, raise(SIGUSR2); narrow())

// Both tasks are called through a pointer.
static void (*volatile tasks[])(void) = {past_roomy, narrow};
static volatile int task;
THREAD(tasks, for (;; task++) tasks[task]())

KEEP void crash(void) {
  for (int i = 0; i < THREADS; i++)
    while (!((volatile int *)ids)[i]) usleep(1000);
  for (int i = 0; i < 20; i++) usleep(20000);
  after = *(volatile int *)8;
}
THREAD(crash, crash())

static void start(int which, void *(*function)(void *), char *in_main) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK);
  if (which == IN_DATA) pthread_attr_setstack(&attributes, own_stack, STACK);
  if (which == IN_HEAP) pthread_attr_setstack(&attributes, malloc(STACK / 2), STACK / 2);
  if (which == IN_MAIN) pthread_attr_setstack(&attributes, in_main, STACK / 2);
  if (which == UNGUARDED || which == TWIN_1 || which == TWIN_2) pthread_attr_setguardsize(&attributes, 0);
  pthread_create(&threads[which], &attributes, function, &ids[which]);
}

int main(void) {
  void *(*functions[THREADS])(void *) = {
    0, mutex_thread, condition_thread, join_thread, read_thread, sleep_thread, poll_thread, spin_thread,
    mutex_thread, read_thread, join_thread, poll_thread, twin_thread, twin_thread, twin_thread,
    below_thread, within_thread, pushed_thread, shallower_thread, handler_thread, handled_thread, tasks_thread,
    semaphore_thread, crash_thread};
  char stack[STACK / 2] __attribute__((aligned(16)));
  ids[MAIN] = gettid();
  if (pipe(empty) || pipe(full) || write(full[1], own_stack, 100) != 100) return 1;
  signal(SIGUSR1, on_signal);
  signal(SIGUSR2, past_on_signal);
  pthread_mutex_lock(&held);
  for (int i = 1; i < THREADS; i++) start(i, functions[i], stack);
  CALL(pthread_join(threads[CRASH], 0));
}
