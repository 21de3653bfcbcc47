/* Functions whose frames are awkward in one way each. */
#include <alloca.h>
#include <assert.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noipa))

struct totals { long part[6]; };
static volatile int tally;
static jmp_buf way_out;

APART static int use(volatile char *room, int n) { return room[n & 3] + tally; }
APART static int twelve(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k, int l) { return a + b * c - d + e * f - g + h * i - j + k * l; }
APART __attribute__((noreturn)) static void give_up(const char *why) { fprintf(stderr, "%s\n", why); exit(2); }
APART __attribute__((noreturn)) static void jump_out(int n) { longjmp(way_out, n); }
APART __attribute__((cold)) static void complain(int n) { fprintf(stderr, "odd value %d\n", n); }

#define FRAME(name, size) \
    APART static int name(int n) { volatile char room[size]; room[n & 3] = n; return use(room, n) * use(room + 4, n + 1); }
FRAME(small_frame, 40)
FRAME(large_frame, 5000)
FRAME(huge_frame, 70000)
FRAME(vast_frame, 700000)

APART static int shrink_wrapped(int n)
{
    if (__builtin_expect(n < 0, 1))
        return 7;
    volatile char room[100];
    room[1] = n;
    return use(room, n) + small_frame(n);
}

APART static int several_exits(int n)
{
    int first = small_frame(n);
    if (first == 1)
        return large_frame(first);
    int second = small_frame(first);
    if (second == 2)
        return first;
    return first * second + small_frame(n);
}

APART static int with_alloca(int n)
{
    int sum = 0;
    for (int i = 0; i < n; i++) {
        volatile char row[n + i + 4];
        sum += use(row, i) + twelve(n, i, sum, 4, 5, 6, 7, 8, 9, 10, 11, 12);
    }
    return sum + use(alloca(n + 8), n);
}

APART static int with_varargs(int n, ...)
{
    va_list rest;
    va_start(rest, n);
    while (n-- > 0)
        tally += small_frame(va_arg(rest, int));
    va_end(rest);
    return tally;
}

APART static int deferred_pops(int n)
{
    int a = twelve(n, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12), b = twelve(a, n, 3, 4, 5, 6, 7, 8, 9, 10, 11, a);
    return a > b ? small_frame(a) + with_varargs(3, a, b, n) : twelve(a, b, a, b, a, b, a, b, a, b, a, n) + 1;
}

APART static struct totals returns_struct(int n)
{
    struct totals totals = {{n, small_frame(n), large_frame(n)}};
    return totals;
}

APART static double with_floats(double x)
{
    double y = x * tally, z = x / (tally + 1);
    return (small_frame(y) * x + y) / (small_frame(z) + z + 1);
}

APART static int with_switch(int n)
{
    int r = small_frame(n);
    switch (n) {
    case 0: return r + 1;
    case 1: r = large_frame(r); break;
    case 2: r += twelve(r, n, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12); break;
    case 3: give_up("three");
    case 4: r = with_varargs(2, r, n); /* fall through */
    case 5: r ^= shrink_wrapped(r); break;
    case 6: abort();
    case 8: complain(r); break;
    }
    return r * small_frame(r);
}

APART static int frameless_switch(int n)
{
    switch (n) {
    case 0: return small_frame(1);
    case 1: return large_frame(2) + 3;
    case 2: return tally;
    case 3: return several_exits(n) * shrink_wrapped(n);
    case 4: give_up("four");
    case 5: return with_switch(n);
    }
    return 0;
}

APART static int computed_goto(const char *program)
{
    static void *const steps[] = {&&stop, &&call, &&add};
    int r = 0;
    goto *steps[*program++ & 3];
call:
    r += small_frame(r);
    goto *steps[*program++ & 3];
add:
    r += with_varargs(1, r);
    goto *steps[*program++ & 3];
stop:
    return r;
}

APART static int never_returning_calls(int n)
{
    assert(n != 1000);
    if (small_frame(n) == 1001)
        give_up("1001");
    if (large_frame(n) == 1002)
        jump_out(n);
    if (n == 1003)
        complain(twelve(n, n, n, n, n, n, n, n, n, n, n, n));
    return small_frame(n) + 1;
}

APART static int realigned(int n)
{
    volatile char room[64] __attribute__((aligned(64)));
    room[0] = n;
    return use(room, n) + n;
}

/* Only its address is taken, so nothing shows where it starts. */
static int callback(const void *a, const void *b) { return small_frame(*(const int *)a) - small_frame(*(const int *)b); }

int main(int n, char **arguments)
{
    int numbers[] = {3, n, 1};
    if (setjmp(way_out))
        return 1;
    qsort(numbers, 3, sizeof *numbers, callback);
    return huge_frame(n) + vast_frame(n) + shrink_wrapped(n) + several_exits(n) + with_alloca(n) + deferred_pops(n) + returns_struct(n).part[2] +
        with_floats(n) + with_switch(n) + frameless_switch(n) + computed_goto(arguments[0]) + never_returning_calls(n) + realigned(n);
}
