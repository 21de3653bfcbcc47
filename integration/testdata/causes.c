/* Fails in the way that its own name says. A comment @NAME marks the line to blame. */
#include <assert.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define APART __attribute__((noipa))
#define KEEP(value) __asm__ volatile("" : "+r"(value))

struct account { int id, branch, balance; };

static struct account *volatile nobody;
static char *volatile wild = (char *)0x5eed0120, *volatile no_text;
static volatile int zero, length = 64;

static APART int null_read(void)
{
	int balance = nobody->balance; /* @null_read */
	KEEP(balance);
	return balance;
}

static APART int null_in_library(void)
{
	return strtol(no_text, NULL, 10) + 1; /* @null_in_library */
}

static APART int wild_write(void)
{
	wild[3] = 1; /* @wild_write */
	return 0;
}

static APART int constant_write(void)
{
	static const char banner[] = "constant";
	char *volatile text = (char *)banner;
	*text = 'C'; /* @constant_write */
	return 0;
}

static APART int null_call(void)
{
	int (*volatile hook)(void) = NULL;
	return hook() + 1; /* @null_call */
}

static APART int wild_call(void)
{
	int (*volatile hook)(void) = (int (*)(void))wild;
	return hook() + 1; /* @wild_call */
}

static APART int overflow(void) { volatile char pad[40]; pad[0] = 1; return overflow() + pad[0]; } /* @overflow */

static APART int huge_frame(void) { volatile char pad[1 << 20]; pad[0] = 1; return zero + pad[0]; } /* @huge_frame */

static APART int trap(void)
{
	__builtin_trap(); /* @trap */
}

static APART int divide(void)
{
	int share = length / zero; /* @divide */
	KEEP(share);
	return share;
}

static APART int failed_assert(void)
{
	assert(length < 10); /* @failed_assert */
	return 0;
}

static APART int double_free(void)
{
	void *volatile block = malloc(24);
	free(block);
	free(block); /* @double_free */
	return zero;
}

static APART void fill(char *text) { memset(text, 'A', 24); }

static APART __attribute__((stack_protect)) int smash(void)
{
	char text[8];
	fill(text);
	return zero;
} /* @smash */

static APART int fortify(void)
{
	char text[8];
	__builtin___memset_chk(text, 'A', length, sizeof text); /* @fortify */
	return puts(text);
}

static APART int plain_abort(void)
{
	abort(); /* @plain_abort */
}

static sigjmp_buf survived;
static void survive(int signal) { siglongjmp(survived, 1); }

/* The first failure's message is still in memory at the second. */
static APART int stale_message(void)
{
	signal(SIGABRT, survive);
	if (!sigsetjmp(survived, 1))
		double_free();
	signal(SIGABRT, SIG_DFL);
	abort(); /* @stale_message */
}

static APART int quit(void)
{
	return raise(SIGQUIT) + 1; /* @quit */
}

static APART int sent_fault(void)
{
	return kill(getpid(), SIGSEGV) + 1; /* @sent_fault */
}

static void give_up(int signal) { abort(); }
static void give_up_informed(int signal, siginfo_t *info, void *context) { assert(!"handled"); }

static APART int handled_null(void)
{
	signal(SIGSEGV, give_up);
	return null_read() + 1;
}

static APART int handled_divide(void)
{
	sigaction(SIGFPE, &(struct sigaction){.sa_sigaction = give_up_informed, .sa_flags = SA_SIGINFO}, NULL);
	return divide() + 1;
}

#define WAY(function) if (!strcmp(name, #function)) return function() + 1;

int main(int count, char **arguments)
{
	const char *name = strrchr(arguments[0], '/') + 1;
	WAY(null_read) WAY(null_in_library) WAY(wild_write) WAY(constant_write) WAY(null_call) WAY(wild_call)
	WAY(overflow) WAY(huge_frame) WAY(trap) WAY(divide) WAY(failed_assert) WAY(double_free) WAY(smash) WAY(fortify)
	WAY(plain_abort) WAY(stale_message) WAY(quit) WAY(sent_fault) WAY(handled_null) WAY(handled_divide)
	return 0;
}
