/*
 * The guest's first process. It runs the programs listed in /jobs, one path on
 * each line, and reports on the console in these lines:
 *
 *   @data BASE64  a piece of a core; a run of zeros is packed as 0, length
 *   @core CRC32   the pieces so far make up the core of the next program
 *   @fail MESSAGE init cannot go on
 *   @done         there are no more programs
 *
 * STACK_LIMIT, in bytes, is defined by the caller.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { JOB_SECONDS = 30, PIECE_SIZE = 3 * 256 };

static uint32_t crc_table[256];
static unsigned char piece[PIECE_SIZE + 2];
static size_t piece_length;
static volatile pid_t job;

/* The kernel panics if init exits, so wait here until QEMU is stopped. */
static _Noreturn void halt(void)
{
	fflush(stdout);
	for (;;)
		pause();
}

static void check(int ok, const char *what)
{
	if (!ok) {
		printf("@fail %s: %s\n", what, strerror(errno));
		halt();
	}
}

static void make_crc_table(void)
{
	for (uint32_t i = 0; i < 256; i++) {
		uint32_t crc = i;
		for (int bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
		crc_table[i] = crc;
	}
}

static void send_piece(void)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	char text[PIECE_SIZE / 3 * 4], *end = text;

	piece[piece_length] = piece[piece_length + 1] = 0;
	for (size_t i = 0; i < piece_length; i += 3) {
		uint32_t group = piece[i] << 16 | piece[i + 1] << 8 | piece[i + 2];
		for (size_t j = 0; j < 4; j++)
			*end++ = i + j <= piece_length ? digits[group >> (18 - 6 * j) & 63] : '=';
	}
	printf("@data %.*s\n", (int)(end - text), text);
	piece_length = 0;
}

static void send_byte(unsigned char byte)
{
	piece[piece_length++] = byte;
	if (piece_length == PIECE_SIZE)
		send_piece();
}

static void send_zeros(unsigned count)
{
	if (count) {
		send_byte(0);
		send_byte(count);
	}
}

/* Sends the core, then deletes it. */
static void send_core(void)
{
	const char *name = "/core";
	static unsigned char buffer[1 << 16];
	uint32_t crc = UINT32_MAX;
	unsigned zeros = 0;
	ssize_t length;
	int fd = open(name, O_RDONLY);

	check(fd >= 0, name);
	while ((length = read(fd, buffer, sizeof buffer)) > 0) {
		for (ssize_t i = 0; i < length; i++) {
			crc = crc >> 8 ^ crc_table[(crc ^ buffer[i]) & 255];
			if (buffer[i]) {
				send_zeros(zeros);
				zeros = 0;
				send_byte(buffer[i]);
			} else if (++zeros == 255) {
				send_zeros(zeros);
				zeros = 0;
			}
		}
	}
	check(length == 0, name);
	send_zeros(zeros);
	send_piece();
	printf("@core %u\n", ~crc);
	close(fd);
	unlink(name);
}

static _Noreturn void exec_program(char *path)
{
	char *args[] = {path, NULL};
	char *env[] = {"LD_LIBRARY_PATH=/srv/app", NULL};

	setsid();
	setrlimit(RLIMIT_CORE, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY});
	setrlimit(RLIMIT_STACK, &(struct rlimit){STACK_LIMIT, RLIM_INFINITY});
	execve(path, args, env);
	perror(path);
	_exit(127);
}

static void kill_job(int signal)
{
	(void)signal;
	kill(-job, SIGKILL);
}

static int run_job(char *path)
{
	int status;

	job = fork();
	check(job >= 0, "fork");
	if (job == 0)
		exec_program(path);
	alarm(JOB_SECONDS);
	check(waitpid(job, &status, 0) == job, "waitpid");
	alarm(0);
	kill(-job, SIGKILL); /* children that outlived the job */
	return status;
}

int main(void)
{
	putchar('\n'); /* the firmware may have left a line unfinished */
	make_crc_table();
	signal(SIGALRM, kill_job);
	check(mount("proc", "/proc", "proc", 0, NULL) == 0, "/proc");

	int pattern = open("/proc/sys/kernel/core_pattern", O_WRONLY);
	check(write(pattern, "/core", 5) == 5, "core_pattern");
	close(pattern);

	FILE *jobs = fopen("/jobs", "re");
	char path[256];

	check(jobs != NULL, "/jobs");
	while (fscanf(jobs, "%255s", path) == 1) {
		int status = run_job(path);

		if (!WCOREDUMP(status)) {
			printf("@fail %s left no core; its wait status is %#x\n", path, status);
			halt();
		}
		send_core();
		fflush(stdout);
	}
	puts("@done");
	halt();
}
