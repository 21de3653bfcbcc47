/* Each thread waits for something else. A child then aborts the process. The name that it runs under picks a variant. */
#define _GNU_SOURCE
#include <dirent.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))
/* The store keeps the call from becoming a jump. */
#define WAITER(name, ...) KEEP void *name(void *arg) { __VA_ARGS__; returned = 1; return arg; }

enum { HOUR = 3600, STACK = 64 << 10 };
volatile int returned;
int ends[2], unread[2], bare_word = 7;
struct timespec deadline;
pid_t watchdog;
pthread_t holder_thread;
pthread_barrier_t held, crossed, never;

pthread_mutex_t normal, recursive, checking, robust, inheriting, shared, left, right, twice, abandoned, corrupt, queue, *foreign;
struct { char before[24]; pthread_mutex_t lock; } account;
pthread_rwlock_t written = PTHREAD_RWLOCK_INITIALIZER, being_read = PTHREAD_RWLOCK_INITIALIZER;
pthread_cond_t ready = PTHREAD_COND_INITIALIZER, reused = PTHREAD_COND_INITIALIZER;
sem_t tokens;

static void make(pthread_mutex_t *mutex, int type, int protocol, int robustness, int sharing)
{
	pthread_mutexattr_t attr;
	pthread_mutexattr_init(&attr);
	pthread_mutexattr_settype(&attr, type);
	pthread_mutexattr_setprotocol(&attr, protocol);
	pthread_mutexattr_setrobust(&attr, robustness);
	pthread_mutexattr_setpshared(&attr, sharing);
	/* qemu-user has no robust mutexes. */
	if (pthread_mutex_init(mutex, &attr))
		pthread_mutex_init(mutex, 0);
}

static pthread_t start(void *(*function)(void *))
{
	pthread_attr_t attr;
	pthread_t thread;
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK < PTHREAD_STACK_MIN ? PTHREAD_STACK_MIN : STACK);
	if (pthread_create(&thread, &attr, function, 0))
		exit(1);
	return thread;
}

static void hold_all(void)
{
	pthread_mutex_t *all[] = {&normal, &recursive, &recursive, &checking, &robust, &inheriting, &shared, &corrupt, &account.lock};
	for (size_t i = 0; i < sizeof all / sizeof *all; i++)
		pthread_mutex_lock(all[i]);
	corrupt.__data.__kind = 0x5000;
	pthread_rwlock_wrlock(&written);
	pthread_rwlock_rdlock(&being_read);
	flockfile(stderr);
	pthread_barrier_wait(&held);
}

KEEP void cross(pthread_mutex_t *first, pthread_mutex_t *second)
{
	pthread_mutex_lock(first);
	pthread_barrier_wait(&crossed);
	pthread_mutex_lock(second);
	pthread_mutex_unlock(second);
}

WAITER(holder, hold_all(); for (;;) pause())
WAITER(deserter, pthread_mutex_lock(&abandoned))
WAITER(on_normal, pthread_mutex_lock(&normal))
WAITER(on_recursive, pthread_mutex_lock(&recursive))
WAITER(on_checking, pthread_mutex_lock(&checking))
WAITER(on_robust, pthread_mutex_lock(&robust))
WAITER(on_inheriting, pthread_mutex_lock(&inheriting))
WAITER(on_shared, pthread_mutex_lock(&shared))
WAITER(on_member, pthread_mutex_lock(&account.lock))
WAITER(on_timed, pthread_mutex_timedlock(&normal, &deadline))
WAITER(on_abandoned, pthread_mutex_lock(&abandoned))
WAITER(on_corrupt, pthread_mutex_lock(&corrupt))
WAITER(on_foreign, pthread_mutex_lock(foreign))
WAITER(on_itself, pthread_mutex_lock(&twice); pthread_mutex_lock(&twice))
WAITER(on_left, cross(&right, &left))
WAITER(on_right, cross(&left, &right))
WAITER(on_stream, flockfile(stderr))
WAITER(to_read, pthread_rwlock_rdlock(&written))
WAITER(to_write, pthread_rwlock_wrlock(&written))
WAITER(behind_readers, pthread_rwlock_wrlock(&being_read))
WAITER(on_condition, pthread_mutex_lock(&queue); for (;;) pthread_cond_wait(&ready, &queue))
WAITER(on_reused, pthread_mutex_lock(&queue); while (!pthread_cond_timedwait(&reused, &queue, &deadline)) {})
WAITER(on_semaphore, sem_wait(&tokens))
WAITER(on_end, pthread_join(holder_thread, 0))
WAITER(on_barrier, pthread_barrier_wait(&never))
WAITER(on_futex, syscall(SYS_futex, &bare_word, FUTEX_WAIT_PRIVATE, 7, 0))
WAITER(on_child, waitpid(watchdog, 0, 0))
WAITER(on_pipe, char c; returned = read(ends[0], &c, 1))
WAITER(on_full_pipe, static char page[4096]; while (write(unread[1], page, sizeof page) > 0) {})
WAITER(on_poll, struct pollfd p = {ends[0], POLLIN}; poll(&p, 1, HOUR * 1000))
WAITER(on_select, fd_set set; FD_ZERO(&set); FD_SET(ends[0], &set); select(ends[0] + 1, &set, 0, 0, 0))
WAITER(on_clock, sleep(HOUR))

void *(*const waiters[])(void *) = {
	on_normal, on_recursive, on_checking, on_robust, on_inheriting, on_shared, on_member, on_timed, on_abandoned, on_corrupt,
	on_foreign, on_itself, on_left, on_right, on_stream, to_read, to_write, behind_readers, on_condition, on_reused,
	on_semaphore, on_end, on_barrier, on_futex, on_child, on_pipe, on_full_pipe, on_poll, on_select, on_clock,
};

static int is_asleep(pid_t pid)
{
	char path[64], state = 0;
	int awake = 0;
	snprintf(path, sizeof path, "/proc/%d/task", pid);
	DIR *tasks = opendir(path);
	for (struct dirent *task; tasks && (task = readdir(tasks));) {
		snprintf(path, sizeof path, "/proc/%d/task/%.20s/stat", pid, task->d_name);
		FILE *stat = fopen(path, "r");
		if (stat) {
			awake += fscanf(stat, "%*d %*s %c", &state) == 1 && state != 'S';
			fclose(stat);
		}
	}
	return tasks && !closedir(tasks) && !awake;
}

static void await_sleep(pid_t pid)
{
	do
		usleep(100000);
	while (!is_asleep(pid) && !kill(pid, 0));
}

/* Holds a mutex of the parent's, and signals its main thread once all of its threads sleep. */
static void watch(pid_t parent, const char *variant, int started, int go)
{
	char c;
	pthread_mutex_lock(foreign);
	if (write(started, "", 1) != 1 || read(go, &c, 1) != 1)
		_exit(1);
	await_sleep(parent);
	if (strstr(variant, "resumed")) {
		kill(parent, SIGSTOP);
		usleep(300000);
		kill(parent, SIGCONT);
		await_sleep(parent);
	}
	syscall(SYS_tgkill, parent, parent, strstr(variant, "restarting") ? SIGALRM : strstr(variant, "interrupting") ? SIGUSR1 : SIGABRT);
	/* The parent waits for this process, which must outlast the dump. */
	_exit(read(go, &c, 1));
}

static void on_alarm(int signal) { raise(SIGABRT); returned = signal; }

int main(int argc, char **argv)
{
	int started[2], go[2];
	char c;
	(void)argc;
	deadline.tv_sec = time(0) + HOUR;
	foreign = mmap(0, sizeof *foreign, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	make(foreign, PTHREAD_MUTEX_NORMAL, PTHREAD_PRIO_NONE, PTHREAD_MUTEX_STALLED, PTHREAD_PROCESS_SHARED);
	make(&shared, PTHREAD_MUTEX_NORMAL, PTHREAD_PRIO_NONE, PTHREAD_MUTEX_STALLED, PTHREAD_PROCESS_SHARED);
	make(&recursive, PTHREAD_MUTEX_RECURSIVE, PTHREAD_PRIO_NONE, PTHREAD_MUTEX_STALLED, PTHREAD_PROCESS_PRIVATE);
	make(&checking, PTHREAD_MUTEX_ERRORCHECK, PTHREAD_PRIO_NONE, PTHREAD_MUTEX_STALLED, PTHREAD_PROCESS_PRIVATE);
	make(&robust, PTHREAD_MUTEX_NORMAL, PTHREAD_PRIO_NONE, PTHREAD_MUTEX_ROBUST, PTHREAD_PROCESS_PRIVATE);
	make(&inheriting, PTHREAD_MUTEX_NORMAL, PTHREAD_PRIO_INHERIT, PTHREAD_MUTEX_STALLED, PTHREAD_PROCESS_PRIVATE);
	make(&left, PTHREAD_MUTEX_NORMAL, PTHREAD_PRIO_INHERIT, PTHREAD_MUTEX_STALLED, PTHREAD_PROCESS_PRIVATE);
	make(&right, PTHREAD_MUTEX_NORMAL, PTHREAD_PRIO_INHERIT, PTHREAD_MUTEX_STALLED, PTHREAD_PROCESS_PRIVATE);
	sem_init(&tokens, 0, 0);
	pthread_barrier_init(&held, 0, 2);
	pthread_barrier_init(&crossed, 0, 2);
	pthread_barrier_init(&never, 0, 2);
	signal(SIGALRM, on_alarm);
	struct sigaction interrupting = {.sa_handler = on_alarm};
	sigaction(SIGUSR1, &interrupting, 0);
	if (pipe(ends) || pipe(unread) || pipe(started) || pipe(go))
		return 1;

	pid_t self = getpid();
	watchdog = fork();
	if (!watchdog) {
		close(go[1]);
		watch(self, strrchr(argv[0], '/'), started[1], go[0]);
	}
	if (read(started[0], &c, 1) != 1)
		return 1;

	holder_thread = start(holder);
	pthread_barrier_wait(&held);
	pthread_join(start(deserter), 0);
	pthread_t last = 0;
	for (size_t i = 0; i < sizeof waiters / sizeof *waiters; i++)
		last = start(waiters[i]);
	for (int i = 0; i < 3; i++) {
		usleep(50000);
		pthread_cond_signal(&reused);
	}
	if (write(go[1], "", 1) != 1)
		return 1;
	if (strstr(strrchr(argv[0], '/'), "joining"))
		pthread_join(last, 0);
	pthread_mutex_lock(&normal);
	return returned;
}
