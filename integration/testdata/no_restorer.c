/* Aborts in a handler that was installed with no restorer, as Go's are on Arm. The system then supplies the trampoline. */
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define APART __attribute__((noinline))

struct kernel_action {
	void (*handler)(int);
	unsigned long flags;
	void (*restorer)(void);
	unsigned char mask[8];
};

int *volatile nowhere;

/* It makes a call that returns, or clang would not save its return address. */
APART void handler(int signal)
{
	if (getpid() > 0)
		abort();
}

APART int leaf(void) { return *nowhere; }

APART int middle(void) { return leaf() + 1; }

int main(void)
{
	struct kernel_action action = { .handler = handler, .flags = FLAGS };

	syscall(SYS_rt_sigaction, SIGSEGV, &action, 0, sizeof action.mask);
	return middle() + 1;
}
