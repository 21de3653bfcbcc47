/* Two threads lock two mutexes in opposite orders, until another process sends SIGQUIT. It is for s390x alone. */
#include "runtime.h"

enum { SYS_EXIT = 1, SYS_FORK = 2, SYS_GETPID = 20, SYS_KILL = 37, SYS_GETTID = 236, SYS_FUTEX = 238 };
enum { SIGQUIT = 3, FUTEX_WAIT_PRIVATE = 128, STACK_SIZE = 2048 };

/* spawn(stack) starts a thread on it. The flags are CLONE_VM, CLONE_SIGHAND and CLONE_THREAD. */
__asm__(FUNCTION(spawn, "aghi %r2, -160\n la %r3, 0x109\n sll %r3, 8\n svc 120\n ltr %r2, %r2\n jgz thread_start\n br %r14\n")
	FUNCTION(thread_start, ".cfi_startproc\n.cfi_undefined 14\n brasl %r14, auditor\n .short 0\n.cfi_endproc\n"));
void spawn(void *stack);

#define CALL(number, a, b, c) ({ \
	register long r2 __asm__("r2") = (long)(a), r3 __asm__("r3") = (b), r4 __asm__("r4") = (c), r5 __asm__("r5") = 0; \
	__asm__ volatile("svc %4" : "+d"(r2) : "d"(r3), "d"(r4), "d"(r5), "i"(number) : "memory"); \
	r2; })

/* A mutex has the fields of glibc's, and is locked as that is. */
struct mutex { int word, count, owner, users, kind, spare[5]; } accounts, journal;

#define LOCK(mutex) do { \
	while (__atomic_exchange_n(&mutex.word, 2, __ATOMIC_ACQUIRE) != 0) \
		CALL(SYS_FUTEX, &mutex, FUTEX_WAIT_PRIVATE, 2); \
	mutex.owner = CALL(SYS_GETTID, 0, 0, 0); \
	mutex.users++; \
} while (0)

static char stack[STACK_SIZE] __attribute__((aligned(16)));

APART void sleep_for(long seconds)
{
	volatile long delay[2] = {seconds, 0};
	system_call(SYS_NANOSLEEP, (long)delay, 0);
}

APART void transfer(void)
{
	LOCK(accounts);
	sleep_for(1);
	LOCK(journal); /* @transfer */
}

APART void audit(void)
{
	LOCK(journal);
	sleep_for(1);
	LOCK(accounts); /* @audit */
}

APART int auditor(void)
{
	audit();
	return 0;
}

int main(void)
{
	long parent = CALL(SYS_GETPID, 0, 0, 0);
	if (CALL(SYS_FORK, 0, 0, 0) == 0) {
		sleep_for(3);
		CALL(SYS_KILL, parent, SIGQUIT, 0);
		CALL(SYS_EXIT, 0, 0, 0);
	}
	spawn(stack + STACK_SIZE);
	transfer();
	return 0;
}
