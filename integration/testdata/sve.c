/* Two frames that hold SVE vectors, and whose size therefore depends on the machine. */
#include <arm_sve.h>

#define KEEP __attribute__((noipa))

int *volatile nowhere;

KEEP int leaf(int n) { return *nowhere + n; }
KEEP svint32_t middle(svint32_t a) { return svadd_n_s32_x(svptrue_b32(), a, leaf(3)); }
KEEP int outer(int n) { volatile svint32_t kept = svdup_s32(n); return svaddv_s32(svptrue_b32(), middle(kept)) + n; }
int main(int count, char **arguments) { return outer(count) & 1; }
