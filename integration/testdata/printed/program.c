/* Each "want" line has an expression, and the value that the code gives it. See integration/print_test.go.
   It is linked with library.c and other.c, and loads late.c. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define KEEP(x) __asm__ volatile("" : : "r"(&x) : "memory")
int *volatile nowhere;

struct opaque;
struct opaque *make_opaque(void);
void set_quota(long), bump(void);
extern int copied;

struct packet { unsigned kind : 3; int delta : 7; long double ratio; short data[]; };
struct packet *packet;
struct opaque *handle;
int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
int (*callback)(int) = abs;
static int retries = 51;
static int twice = 1;
int interposed = 21;
const wchar_t *wide = L"größe";
// want: wide => ADDRESS "größe"
// want: packet->kind => 5
// want: packet->delta => -20
// want: packet->ratio => 0.1
// want: packet->data[2] => -3
// want: packet->data => !its length is not known
// want: &packet->kind => !no address
// want: *handle => {secret = 42}
// want: ((struct opaque *)(unsigned long)handle)->secret => 42
// want: grid[1] => {4, 5, 6}
// want: *grid[1] => 4
// want: grid[2] => !outside the array's bounds, 0 to 1
// want: ((int *)grid)[4] => 5
// want: (&grid[1][1])[-1] => 4
// want: (unsigned char)-1 => 255
// want: (int)packet->ratio => !cannot be cast
// want: (double)retries => 51
// want: retries => 51
// want: only_in_other => 61
// want: grid.x => !has no member x
// want: *retries => !is no pointer
// want: (struct nothing *)packet => !no type is named nothing

/* The library has a variable of this name too, which is not in use. The program has its own copy of the library's "copied". */
// want: interposed => 22
// want: copied => 32
// want in sleep_in_library: interposed => 22
// want in sleep_in_library: copied => 32
// want in sleep_in_library: retries => 53
// want in sleep_in_library: twice => !it could be any of 2

__thread int request = 7;
static __thread char user[8] = "nobody";
pthread_barrier_t ready;
void sleep_in_library(pthread_barrier_t *);
// want: request => 13
// want: quota => 23
// want: user => "nobody"
// want: (int)errno => 33
// want: late[0] => 43
// want: late_fixed => 53
// want in worker: request => 11
// want in worker: quota => 21
// want in worker: user => "rita"
// want in worker: (int)errno => 31
// want in worker: late[0] => !this thread has not used it yet
// want in worker: late_fixed => 50

static void *worker(void *unused)
{
	request = 11;
	set_quota(21);
	__builtin_strcpy(user, "rita");
	KEEP(user);
	errno = 31;
	sleep_in_library(&ready);
	KEEP(request);
	return unused;
}

// want: rows => {{0, 1, 2}, {10, 11, 12}}
// want: rows[1][height] => 12
// want: grid_size => 2
// want: under_way => ?
// want: later => !not yet set
__attribute__((noinline)) static int fail(int height, int width)
{
	int grid_size = 1;
	int rows[height][width];
	for (int i = 0; i < height * width; i++)
		rows[i / width][i % width] = i / width * 10 + i % width;
	KEEP(rows);
	KEEP(grid_size);
	{
		int grid_size = 2;
		KEEP(grid_size);
		int under_way =
			*nowhere;
		int later = rand();
		KEEP(later);
		return grid_size + under_way + retries + twice;
	}
}

/* On POWER, a function that returns one makes the file record its format. */
long double tenth(void) { return 0.1L; }

int main(int argc, char **argv)
{
	pthread_t thread;
	pthread_barrier_init(&ready, 0, 2);
	pthread_create(&thread, 0, worker, 0);
	pthread_barrier_wait(&ready);

	((void (*)(void))dlsym(dlopen("liblate.so", RTLD_NOW), "set_late"))();
	((void (*)(void))dlsym(dlopen("libfixed.so", RTLD_NOW), "set_late"))();
	packet = malloc(sizeof *packet + 3 * sizeof(short));
	*packet = (struct packet){5, -20, tenth()};
	packet->data[2] = -3;
	handle = make_opaque();
	copied = 31;
	bump();
	request = 13;
	set_quota(23);
	usleep(50000);
	errno = 33;
	return fail(argc + 1, argc + 2);
}
