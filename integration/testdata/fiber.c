/* Faults on a stack that makecontext has set up. Its memory is full of old return addresses, so that a walk which
   went past the fiber's entry would find frames there. */
#include <stdlib.h>
#include <ucontext.h>

#define KEEP __attribute__((noipa))

static ucontext_t home, fiber;
int *volatile nowhere;
volatile int result;

KEEP static int leaf(int n) { return *nowhere + n; }
KEEP static int middle(int n) { return leaf(n + 1) * 3; }
KEEP static void entry(void) { result = middle(1); }
KEEP static void *some_return_address(void) { return __builtin_return_address(0); }

int main(void) {
  enum { words = 16384 };
  void **stack = malloc(words * sizeof *stack);
  for (int i = 0; i < words; i++) stack[i] = some_return_address();
  getcontext(&fiber);
  fiber.uc_stack.ss_sp = stack;
  fiber.uc_stack.ss_size = words / 2 * sizeof *stack;
  fiber.uc_link = &home;
  makecontext(&fiber, entry, 0);
  swapcontext(&home, &fiber);
  return 0;
}
