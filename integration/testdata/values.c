/* Every variable holds a value that values_test.go lists. */
#define APART __attribute__((noipa))

enum mood { CALM, ANGRY = -3 };
struct flags { unsigned low : 3; int negative : 7; unsigned long long wide : 40; _Bool set : 1; };
struct point { short x; long long y; };
struct shape { struct point corners[2]; char label[8]; double area; enum mood mood; };

static int *volatile nothing;
volatile int sink;
volatile double float_sink;

static APART void escape(void *pointer) { sink = pointer != 0; }

static inline __attribute__((always_inline)) int peek(int offset)
{
	int doubled = 2 * offset;
	return nothing[doubled] + offset;
}

static APART int innermost(signed char tiny, float ratio, double precise, long long large, const char *name)
{
	int found = peek(tiny);
	float_sink = ratio * found + precise;
	return found + tiny + large + *name;
}

/* Its first argument is dead at the call, and its register holds another value by then. */
static APART int clobbering(int dead, unsigned short live)
{
	sink = dead;
	int result = innermost(-5, 1.5f, -0.1, -9000000000LL, "tab\there");
	return result + live;
}

static APART int records(struct point by_value, unsigned maximum, long double extended)
{
	struct flags flags = {5, -20, 0xabcdef0123ULL, 1};
	struct shape shape = {{{1, -2}, {3, 4}}, "box", 2.25, ANGRY};
	int grid[2][3] = {{1, 2, 3}, {4, 5, -6}};
	static unsigned char calls = 200;
	char initial = 'k';
	escape(&flags), escape(&shape), escape(grid), escape(&calls);
	for (int pass = 7; pass < 9; pass++) {
		sink = clobbering(1234567, 65000);
	}
	int later = sink;
	float_sink = extended;
	return later + by_value.x + by_value.y + maximum + initial;
}

int main(void)
{
	return records((struct point){-7, 8}, 4294967295u, 1024.5L) + 1;
}
