/* Functions that share runs of instructions, so that clang's outliner moves those into routines of their own:
   from leaves, from functions with a frame, around calls, and out of epilogues. */
#define KEEP __attribute__((noinline))

struct record { volatile long a, b, c, d, e, f; } first, second;

#define SHUFFLE(p) p->a = p->b + 11; p->c = p->d ^ 0x55; p->e = p->f * 3; p->b = p->e + 7; p->d = p->a - 9
#define MIX(p) p->f = p->a + 5; p->e = p->b ^ 0x33; p->d = p->c * 9; p->c = p->f - 1; p->a = p->e + 2

KEEP long note(long k) { first.f = k; return first.a; }
KEEP long both(long j, long k) { second.f = j - k; return second.a; }

#define FAMILY(n) \
  KEEP long leaf##n(struct record *p, long k) { SHUFFLE(p); return k * n + n; } \
  KEEP long framed##n(struct record *p, long k) { k += note(n); SHUFFLE(p); return k ^ note(k + n); } \
  KEEP long calling##n(struct record *p, long k) { k *= note(n); MIX(p); k += both(p->a, 77); MIX(p); return k - n; } \
  KEEP long ending##n(struct record *p, long j, long k) { long r = leaf##n(p, n); r += both(j, r); return (r * j + k) ^ p->c; } \
  KEEP long all##n(long k) { return leaf##n(&first, k) + framed##n(&second, k) + calling##n(&first, k) + ending##n(&second, k, n); }

FAMILY(3)
FAMILY(5)
FAMILY(6)
FAMILY(7)

int main(int count, char **arguments) { return (all3(count) + all5(count) + all6(count) + all7(count)) & 1; }
