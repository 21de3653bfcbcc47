/* Crashes in the way that SCENARIO names. A comment @NAME marks the line of function NAME's frame. */
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noipa))

int sort_records(int *records, size_t count, int (*compare)(const void *, const void *));

static int *volatile nothing;

static APART int compare(const void *a, const void *b)
{
	int value = *nothing; /* @compare */
	__asm__ volatile("" : "+r"(value));
	return value;
}

APART int through_library(void)
{
	int records[] = {3, 1, 2};
	return sort_records(records, 3, compare) + 1; /* @through_library */
}

/* With this many mappings the kernel needs extended numbering, and lists no files. */
APART int many_mappings(void)
{
	FILE *limit = fopen("/proc/sys/vm/max_map_count", "w");
	fputs("100000", limit);
	fclose(limit);
	for (int i = 0; i < 66000; i++)
		if (mmap(NULL, 1, i % 2 ? PROT_READ : PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
			exit(1);
	return through_library() + 1; /* @many_mappings */
}

APART int in_vdso(void)
{
	return clock_gettime(CLOCK_REALTIME_COARSE, (struct timespec *)(nothing + 2)) + 1; /* @in_vdso */
}

APART int wild_call(void)
{
	int (*volatile dangling)(void) = calloc(1, 64);
	return dangling() + 1; /* @wild_call */
}

static APART void *check(void *argument)
{
	assert(argument != NULL); /* @check */
	return argument;
}

APART int failed_assert(void)
{
	return check(nothing) != NULL; /* @failed_assert */
}

APART int deleted(void)
{
	unlink("/doomed");
	return check(nothing) != NULL; /* @deleted */
}

/* It moves the stack pointer, has no CFI, and reads address 0. */
#if defined __x86_64__ || defined __s390x__
int bare_routine(void);
__asm__(".text\n.type bare_routine, @function\nbare_routine:\n"
#ifdef __x86_64__
	"push %rbx\n sub $40, %rsp\n mov 0, %eax\n add $40, %rsp\n pop %rbx\n ret\n"
#else
	"aghi %r15, -200\n lg %r2, 0\n aghi %r15, 200\n br %r14\n"
#endif
	".size bare_routine, . - bare_routine\n");

APART int in_assembly(void)
{
	return bare_routine() + 1; /* @in_assembly */
}
#endif

APART int in_thread(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, check, NULL);
	return pthread_join(thread, NULL) + 1;
}

static APART void handler(int signal)
{
	abort(); /* @handler */
}

APART int in_handler(void)
{
	signal(SIGSEGV, handler);
	return compare(NULL, NULL) + 1; /* @in_handler */
}

static APART void first_handler(int signal, siginfo_t *info, void *context)
{
	raise(SIGUSR1); /* @first_handler */
	exit(1);
}

/* The first handler runs on its own stack, and a second signal interrupts it. */
APART int in_nested_handlers(void)
{
	sigaltstack(&(stack_t){.ss_sp = malloc(65536), .ss_size = 65536}, NULL);
	sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = first_handler, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);
	signal(SIGUSR1, handler);
	return compare(NULL, NULL) + 1; /* @in_nested_handlers */
}

/* The C library aborts from its static functions, some of which never return. */
APART int double_free(void)
{
	void *volatile block = malloc(24);
	free(block);
	free(block); /* @double_free */
	return *nothing;
}

int main(void)
{
	return SCENARIO() + 1; /* @main */
}
