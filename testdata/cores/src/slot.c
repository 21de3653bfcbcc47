/* A fault in a delay slot of MIPS, whose handler divides by zero. The kernel leaves both at the branch before. */
#include "runtime.h"

#define IN_SLOT(branch, instruction) ".set noreorder\n" branch ", 1f\n" instruction "\n nop\n1: .set reorder\n"

/* The handler returns to a copy of the kernel's trampoline, since the vDSO is gone. */
#ifdef __mips64
#define SYS_RT_SIGRETURN "5211"
#else
#define SYS_RT_SIGRETURN "4193"
#endif
__asm__(FUNCTION(enter_handler, "bal handler\n li $2, " SYS_RT_SIGRETURN "\n syscall\n"));
void enter_handler(int signal);

enum { SIGSEGV = 11 };

APART void handler(int signal)
{
	__asm__ volatile(IN_SLOT("beq $0, $0", "teq %0, $0, 7") : : "r"(signal - SIGSEGV)); /* @handler */
}

APART int load(int *null)
{
	int value;
	__asm__ volatile(IN_SLOT("beql $0, $0", "lw %0, 8(%1)") : "=r"(value) : "r"(null)); /* @load */
	return value;
}

int main(void)
{
	enum { SYS_RT_SIGACTION = sizeof(long) == 8 ? 5013 : 4194, SA_SIGINFO = 8, SET_SIZE = 16 };
	static struct { unsigned flags; void (*handler)(int); char mask[SET_SIZE]; } action = {SA_SIGINFO, enter_handler, {0}};
	register long v0 __asm__("$2") = SYS_RT_SIGACTION, a0 __asm__("$4") = SIGSEGV, a1 __asm__("$5") = (long)&action;
	register long a2 __asm__("$6") = 0, a3 __asm__("$7") = SET_SIZE;

	__asm__ volatile("syscall" : "+r"(v0), "+r"(a3) : "r"(a0), "r"(a1), "r"(a2) : "$3", "$24", "$25", "memory");
	return load(0) + 1; /* @main */
}
