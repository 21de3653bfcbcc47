// Instructions of s390x that trap, and leave the pc past themselves. The argument picks one, and a symbol marks each.
#include <stdlib.h>

volatile long total;

#define TRAP(name, setup, instruction) __attribute__((noipa)) void name(void) { \
  __asm__ volatile(setup "\n at_" #name ": " instruction ::: "memory", "r1", "r2", "r3"); \
  total++; }

TRAP(short_opcode, "", ".short 0")
TRAP(middle_opcode, "", ".long 0xb2ef0000")
TRAP(long_opcode, "", ".long 0xe3000000; .short 0x00ff")
TRAP(privileged, "", "ptlb")
TRAP(odd_pair, "", ".long 0xb9870033")
TRAP(executed, "", "exrl %%r0, at_middle_opcode")
TRAP(divide, "lghi %%r1, 0", "dsgr %%r2, %%r1")
TRAP(compare, "lghi %%r1, 0", "cgite %%r1, 0")

int main(int count, char **arguments) {
  void (*traps[])(void) = {short_opcode, middle_opcode, long_opcode, privileged, odd_pair, executed, divide, compare};
  traps[atoi(arguments[1])]();
}
