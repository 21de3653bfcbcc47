/* Three workers wait with the same stack while the main thread crashes. */
#include "runtime.h"

/* spawn(stack) starts a thread on it. The flags are CLONE_VM, CLONE_SIGHAND and CLONE_THREAD. */
#define OUTERMOST(column, code) ".cfi_startproc\n.cfi_undefined " column "\n" code ".cfi_endproc\n"
#if defined __x86_64__
__asm__(FUNCTION(spawn, "mov %rdi, %rsi\n mov $0x10900, %edi\n mov $56, %eax\n syscall\n test %eax, %eax\n jz thread_start\n ret\n")
	FUNCTION(thread_start, OUTERMOST("16", "call worker\n hlt\n")));
#elif defined __s390__
__asm__(FUNCTION(spawn, ADD_IMMEDIATE " %r2, -160\n la %r3, 0x109\n sll %r3, 8\n svc 120\n ltr %r2, %r2\n jgz thread_start\n br %r14\n")
	FUNCTION(thread_start, OUTERMOST("14", "brasl %r14, worker\n .short 0\n")));
#elif defined __m68k__
__asm__(FUNCTION(spawn, "move.l %d2, %a1\n move.l 4(%sp), %d2\n move.l #0x10900, %d1\n moveq #120, %d0\n trap #0\n"
			"move.l %a1, %d2\n tst.l %d0\n beq.w thread_start\n rts\n")
	FUNCTION(thread_start, OUTERMOST("24", "sub.l %fp, %fp\n bsr.l worker\n illegal\n")));
#elif defined __sparc__
__asm__(FUNCTION(spawn, "save %sp, -192, %sp\n set 0x10900, %o0\n sub %i0, " STACK_BIAS ", %o1\n mov 217, %g1\n" SYSTEM_TRAP
			"tst %o1\n bne thread_start\n nop\n ret\n restore\n")
	FUNCTION(thread_start, "mov %g0, %fp\n call worker\n nop\n unimp 0\n"));
#elif defined __aarch64__
__asm__(FUNCTION(spawn, "mov x1, x0\n mov x0, #0x900\n movk x0, #1, lsl #16\n mov x8, #220\n svc #0\n cbz x0, thread_start\n ret\n")
	FUNCTION(thread_start, OUTERMOST("30", "mov x29, #0\n bl worker\n brk #0\n")));
#elif defined __riscv
__asm__(FUNCTION(spawn, "mv a1, a0\n li a0, 0x10900\n li a7, 220\n ecall\n beqz a0, thread_start\n ret\n")
	FUNCTION(thread_start, OUTERMOST("1", "call worker\n ebreak\n")));
#elif defined __powerpc64__
__asm__(FUNCTION(spawn, "addi 4, 3, -" LEAST_FRAME "\n lis 3, 1\n ori 3, 3, 0x900\n li 0, 120\n sc\n cmpdi 3, 0\n bnelr\n b thread_start\n")
	FUNCTION(thread_start, "bl worker\n nop\n trap\n"));
#endif
void spawn(void *stack);

enum { WORKERS = 3, STACK_SIZE = 2048 };
static char stacks[WORKERS][STACK_SIZE] __attribute__((aligned(16)));

APART int sleep_for(long seconds)
{
	volatile long delay[2] = {seconds, 0};
	system_call(SYS_NANOSLEEP, (long)delay, 0);
	return delay[1];
}

APART int worker(void)
{
	return sleep_for(3600) + 1; /* @worker */
}

APART int dispatch(volatile int *queue)
{
	int job = *queue; /* @dispatch */
	FENCE(job);
	return job;
}

int main(void)
{
	for (int i = 0; i < WORKERS; i++)
		spawn(stacks[i] + STACK_SIZE);
	sleep_for(1);
	return dispatch(0) + 1; /* @main */
}

#ifdef __mips__
__asm__(FUNCTION(spawn, ADD_IMMEDIATE " $5, $4, -16\n li $4, 0x10900\n li $2, " SYS_CLONE "\n syscall\n beqz $2, thread_start\n jr $31\n")
	FUNCTION(thread_start, OUTERMOST("31", CALL(worker) "break\n")));
#endif
