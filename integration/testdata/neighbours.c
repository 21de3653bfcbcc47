// One thread jumps into another's stack. No guard mapping lies between the stacks, so that the kernel merges them.
#include <pthread.h>
#include <unistd.h>

enum { THREADS = 4 };
static void *volatile places[THREADS];

static void *run(void *argument) {
  long own = (long)argument;
  long local = 0;
  places[own] = &local;
  if (own == THREADS - 1) ((void (*)(void))places[1])();
  for (;;) pause();
}

int main(void) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 128 << 10);
  pthread_attr_setguardsize(&attributes, 0);
  for (long i = 0; i < THREADS; i++) {
    pthread_t thread;
    pthread_create(&thread, &attributes, run, (void *)i);
    while (!places[i]) usleep(1000);
  }
  pause();
}
