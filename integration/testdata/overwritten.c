/* A library that is overwritten in place while two calls in it are open. OLD and NEW select its builds. */
#define KEEP __attribute__((noipa))

#if defined OLD
KEEP static int step(int (*back)(int), int n) { return back(n + 1) * 3; }
int visit(int (*back)(int), int n) { return step(back, n) + 7; }

#elif defined NEW
int visit(int (*back)(int), int n) { __asm__ volatile(".rept 64\nnop\n.endr"); return n; }

#else
#include <fcntl.h>
#include <unistd.h>

#ifndef FOLDER
#define FOLDER "/srv/app"
#endif

int visit(int (*back)(int), int n);
static char bytes[1 << 20];

KEEP int upgrade(int n) {
  long size = read(open(FOLDER "/new.so", O_RDONLY), bytes, sizeof bytes);
  n += write(open(FOLDER "/libvisit.so", O_WRONLY | O_TRUNC), bytes, size);
  return *(volatile int *)8 + n;
}
KEEP int outer(int n) { return visit(upgrade, n) * 5; }
int main(int count, char **arguments) { return outer(count) & 1; }
#endif
