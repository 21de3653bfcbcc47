/* Hangs in the way that its first argument names. The second varies only what must not matter. */
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

pthread_mutex_t accounts = PTHREAD_MUTEX_INITIALIZER, journal = PTHREAD_MUTEX_INITIALIZER, queue = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t never = PTHREAD_COND_INITIALIZER;
pthread_barrier_t both;
volatile int done, sink, rounds = 300, is_swapped;
char text[256] = "some text to measure";
char **arguments;
int *volatile nowhere;

static void run_both(void *(*first)(void *), void *(*second)(void *))
{
	pthread_t threads[2];
	pthread_barrier_init(&both, NULL, 2);
	pthread_create(&threads[0], NULL, is_swapped ? second : first, NULL);
	pthread_create(&threads[1], NULL, is_swapped ? first : second, NULL);
	pthread_join(threads[0], NULL);
	sink++;
}

/* Threads that wait. */

APART void *transfer(void *unused)
{
	pthread_mutex_lock(&accounts);
	pthread_barrier_wait(&both);
	pthread_mutex_lock(&journal);
	return unused;
}

APART void *audit(void *unused)
{
	pthread_mutex_lock(&journal);
	pthread_barrier_wait(&both);
	pthread_mutex_lock(&accounts);
	return unused;
}

APART void *consume(void *unused)
{
	pthread_mutex_lock(&queue);
	while (!done)
		pthread_cond_wait(&never, &queue);
	return unused;
}

APART void *fetch(void *unused)
{
	int ends[2];
	sink = pipe(ends) + read(ends[0], text, 1);
	return unused;
}

APART void *await_reply(void *unused)
{
	while (!done)
		pause();
	return unused;
}

APART void *rebuild(void *unused)
{
	pthread_mutex_lock(&accounts);
	pthread_barrier_wait(&both);
	while (!done)
		sink++;
	return unused;
}

APART void *look_up(void *unused)
{
	pthread_barrier_wait(&both);
	pthread_mutex_lock(&accounts);
	return unused;
}

/* Loops. */

APART int scale(int n) { return n * 3 + sink; }
APART int format(int n) { return snprintf(text, sizeof text, "%d", scale(n)) + strlen(text); }
static inline int fold(int n) { return (n ^ sink) * sink + sink; }

APART int checksum(void)
{
	int sum = 0;
	for (int i = 0; i < rounds; i++)
		sum += text[i % 256] * sink;
	return sum;
}

APART void shuffle(void)
{
	for (int i = 0; i < rounds; i++)
		text[i % 200] = sink + 1;
}

APART long fibonacci(int n) { return n < 2 ? scale(n) : fibonacci(n - 1) * fibonacci(n - 2) + sink; }

APART void *with_helpers(void *unused)
{
	struct timespec now;
	while (!done) {
		sink = format(fold(sink));
		clock_gettime(CLOCK_MONOTONIC, &now);
		char *volatile block = malloc(64);
		free(block);
	}
	return unused;
}

APART void *with_inlined(void *unused)
{
	while (!done)
		sink = fold(sink);
	return unused;
}

APART void *with_two_loops(void *unused)
{
	while (!done) {
		sink = checksum();
		shuffle();
	}
	return unused;
}

APART void *with_one_loop(void *unused)
{
	while (!done)
		sink = checksum();
	return unused;
}

APART void *with_switch(void *unused)
{
	for (unsigned step = 0; !done; step++)
		switch (step % 7) {
		case 0: sink = scale(1); break;
		case 1: sink = format(2) + 1; break;
		case 2: sink ^= scale(3); break;
		case 3: sink -= scale(4); break;
		case 4: sink |= format(5); break;
		case 5: sink *= scale(6); break;
		}
	return unused;
}

APART void *with_naps(void *unused)
{
	while (!done) {
		sink = format(sink);
		usleep(1);
	}
	return unused;
}

APART void *with_recursion(void *unused)
{
	sink = fibonacci(90);
	return unused;
}

/* Parents. Each runs the rest of its command line. */

static pid_t start_child(int output)
{
	pid_t child = fork();
	if (child == 0) {
		dup2(output, 1);
		execvp(arguments[2], arguments + 2);
		_exit(127);
	}
	return child;
}

APART void *reading(void *unused)
{
	int ends[2];
	sink = pipe(ends);
	start_child(ends[1]);
	close(ends[1]);
	while (read(ends[0], text, 1) > 0)
		;
	return unused;
}

APART void *polling(void *unused)
{
	pid_t child = start_child(1);
	while (waitpid(child, NULL, WNOHANG) == 0)
		usleep(50000);
	return unused;
}

APART void *napping(void *unused)
{
	start_child(1);
	while (!done)
		usleep(50000);
	return unused;
}

static void *await_child(void *unused)
{
	waitpid(start_child(1), NULL, 0);
	return unused;
}

APART void *in_a_thread(void *unused)
{
	pthread_t thread;
	pthread_create(&thread, NULL, await_child, NULL);
	pthread_join(thread, NULL);
	return unused;
}

/* Tests that are stuck themselves, though they have a helper. */

APART void *watching(void *unused)
{
	pthread_t thread;
	pthread_create(&thread, NULL, await_child, NULL);
	while (!done)
		pause();
	return unused;
}

APART void *asking_by_socket(void *unused)
{
	int ends[2];
	socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
	start_child(ends[1]);
	close(ends[1]);
	return read(ends[0], text, 1) > 0 ? text : unused;
}

APART void *asking_by_pipe(void *unused)
{
	int requests[2], replies[2];
	sink = pipe(requests) + pipe(replies);
	dup2(requests[0], 0);
	start_child(replies[1]);
	close(replies[1]);
	return read(replies[0], text, 1) > 0 ? text : unused;
}

APART void *serving(void *unused) { return read(0, text, 1) > 0 ? text : unused; }

/* The ways that take several threads. */

static void *crash_later(void *unused)
{
	usleep(300000);
	return *nowhere ? unused : NULL;
}

static void *deadlock(void *unused) { run_both(transfer, audit); return unused; }
static void *chain(void *unused) { run_both(rebuild, look_up); return unused; }
static void *idle_and_fetch(void *unused) { run_both(consume, fetch); return unused; }
static void *idle_and_reply(void *unused) { run_both(consume, await_reply); return unused; }
static void *two_busy(void *unused) { run_both(with_two_loops, with_two_loops); return unused; }

static void *fault_beside_deadlock(void *unused)
{
	pthread_t thread;
	pthread_create(&thread, NULL, crash_later, NULL);
	return deadlock(unused);
}

static void give_up(int signal) { abort(); }

static void *handled(void *unused)
{
	static const int signals[] = {SIGQUIT, SIGSYS, SIGXCPU, SIGTRAP};
	struct sigaction once = {.sa_handler = give_up, .sa_flags = SA_SIGINFO | SA_RESETHAND};
	for (int i = 0; i < 4; i++)
		signal(signals[i], SIG_IGN);
	sigaction(SIGABRT, &once, NULL);
	return with_helpers(unused);
}

#define WAY(name) {#name, name}
static const struct {
	const char *name;
	void *(*run)(void *);
} ways[] = {
	WAY(deadlock), WAY(chain), WAY(idle_and_fetch), WAY(idle_and_reply), WAY(two_busy), WAY(fault_beside_deadlock), WAY(handled),
	WAY(await_reply), WAY(fetch), WAY(with_helpers), WAY(with_inlined), WAY(with_two_loops), WAY(with_one_loop), WAY(with_switch),
	WAY(with_naps), WAY(with_recursion), WAY(reading), WAY(polling), WAY(napping), WAY(in_a_thread), WAY(watching),
	WAY(asking_by_socket), WAY(asking_by_pipe), WAY(serving),
};

/* Like a test harness, this calls the way from a loop of its own. */
int main(int count, char **words)
{
	arguments = words;
	is_swapped = count > 2;
	for (unsigned i = 0; i < sizeof ways / sizeof *ways; i++)
		if (strcmp(ways[i].name, words[1]) == 0)
			ways[i].run(NULL);
	return 0;
}
