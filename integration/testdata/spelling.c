// Code that draws many kinds of instruction from a compiler. It is never run.
#include <stdint.h>

#define FLOATS(T, S)                                                                                      \
  T arithmetic##S(T a, T b, T *c) { return (a + b) * (a - *c) / -b + (T)1.25; }                           \
  T roots##S(T a, T b) { return __builtin_sqrt##S(a) + __builtin_fabs##S(b) + __builtin_copysign##S(a, b); } \
  T fused##S(T a, T b, T c) { return (a * b + c) * -(b * c - a) + -(a + b); }                             \
  T curves##S(T a) { return __builtin_sin##S(a) * __builtin_cos##S(a) + __builtin_exp##S(a) - __builtin_log##S(a); } \
  T choose##S(T a, T b, long n) { return a < b ? a : n ? b : __builtin_isunordered(a, b) ? -a : 0; }      \
  int order##S(T a, T b) { return (a >= b) + (a != b) + __builtin_islessgreater(a, b); }                  \
  T widen##S(int8_t a, int16_t b, int32_t c, int64_t d, float e, double f) { return (T)a + b + c + d + e + (T)f; } \
  int64_t narrow##S(T a, T b, float *c, double *d) { *c = a; *d = b; return (int32_t)a + (int64_t)b; }     \
  void scale##S(T *restrict to, const T *from, T by, int n) { for (int i = 0; i < n; i++) to[i] += from[i] * by; }

FLOATS(float, f)
FLOATS(double, )
FLOATS(long double, l)

#define INTEGERS(T)                                                                             \
  T quotient_##T(T a, T b, T *c) { return a / b + a % *c + a * b + a / 10; }                    \
  T logic_##T(T a, T b) { return (a & ~b) ^ (a | ~(b << 3)) ^ a >> (b & 7) ^ -a; }              \
  T least_##T(T a, T b) { return a < b ? a : b > 0 ? 7 : b; }                                   \
  int overflows_##T(T a, T b, T *c) { return __builtin_add_overflow(a, b, c) | __builtin_mul_overflow(a, b, c + 1); } \
  T indirect_##T(T **table, int i, short j) { return table[i][j - 3] + table[-9][40000] + (*table)[i]++; } \
  T atomic_##T(T *a, T b) { return __atomic_fetch_add(a, b, __ATOMIC_SEQ_CST) + __atomic_exchange_n(a + 1, b, __ATOMIC_ACQUIRE); } \
  void vector_##T(T *restrict to, const T *a, const T *b) { for (int i = 0; i < 256; i++) to[i] = (a[i] + b[i]) ^ (a[i] > b[i] ? a[i] : b[i]); } \
  int64_t dot_##T(const T *a, const T *b, int n) { int64_t sum = 0; while (n--) sum += (int64_t)*a++ * *b++; return sum; }

INTEGERS(int8_t)
INTEGERS(uint8_t)
INTEGERS(int16_t)
INTEGERS(uint16_t)
INTEGERS(int32_t)
INTEGERS(uint32_t)
INTEGERS(int64_t)
INTEGERS(uint64_t)

struct fields { unsigned a : 3, b : 11, c : 1; int d : 9; };
int bit_fields(struct fields *f, int n) { f->b = n; f->c ^= 1; f[1].a = 0; f[2].b = -1; return f->d + f[3].b; }
int count_bits(uint32_t a, uint64_t b) { return __builtin_clz(a) + __builtin_ctzll(b) + __builtin_popcountll(b) + __builtin_bswap32(a << 5 | a >> 27); }
char test_and_set(char *lock) { __builtin_prefetch(lock + 64, 1); return __atomic_test_and_set(lock, __ATOMIC_SEQ_CST); }
int large_frame(int (*call)(char *), int n) { char fixed[70000], varying[n]; if (!n) __builtin_trap(); return call(fixed) + call(varying); }
