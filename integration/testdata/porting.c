/* Fails in the way that its own name says, each in an instruction whose address takes some working out. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define APART __attribute__((noipa))
#define KEEP(value) __asm__ volatile("" : "+r"(value))

static char *volatile nowhere;
static volatile int zero, length = 100;
static char buffer[256] __attribute__((aligned(16)));

/* Returns the start of a forbidden page that follows a good one. */
static char *edge(void)
{
	enum { LARGEST_PAGE = 1 << 16 };
	char *pages = mmap(NULL, 2 * LARGEST_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	mprotect(pages + LARGEST_PAGE, LARGEST_PAGE, PROT_NONE);
	return pages + LARGEST_PAGE;
}

static APART int copy_from_null(void) { return *(char *)memcpy(buffer, nowhere, length); }
static APART int compare_with_null(void) { return memcmp(buffer, nowhere, length) + 1; }
static APART int copy_past_end(void) { return *(char *)memcpy(buffer, edge() - 48, length); }
static APART int before_null(void) { return *(int *)(nowhere - 8); }
static APART int trap(void) { __builtin_trap(); }
static APART int sent(void) { return kill(getpid(), SIGSEGV) + 1; }
static APART int raised(void) { return raise(SIGILL) + 1; }

/* It saves several registers with one instruction, on the CPUs that can. */
static APART int overflow(void)
{
	int a = length, b = length, c = length, d = length, result = overflow();
	KEEP(result);
	return result * a + result / b + (result ^ c) * d;
}

/* The word also crosses a 16-byte boundary, which is all that a newer aarch64 minds. */
static APART int misaligned(void)
{
	char *volatile odd = buffer + 15;
	return __sync_val_compare_and_swap((int *)odd, 0, 1) + 1;
}

static void give_up(int signal) { abort(); }
static void give_up_informed(int signal, siginfo_t *info, void *context) { abort(); }

static APART int handled(void)
{
	signal(SIGSEGV, give_up);
	return before_null() + 1;
}

static APART int handled_informed(void)
{
	sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = give_up_informed, .sa_flags = SA_SIGINFO}, NULL);
	return before_null() + 1;
}

static void *work(void *unused) { return (void *)(long)(before_null() + 1); }

static APART int in_thread(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, work, NULL);
	return pthread_join(thread, NULL) + 1;
}

#define WAY(function) if (!strcmp(name, #function)) return function() + 1;

int main(int count, char **arguments)
{
	const char *name = strrchr(arguments[0], '/') + 1;
	WAY(copy_from_null) WAY(compare_with_null) WAY(copy_past_end) WAY(before_null) WAY(trap) WAY(sent) WAY(raised)
	WAY(overflow) WAY(misaligned) WAY(handled) WAY(handled_informed) WAY(in_thread)
	return 0;
}
