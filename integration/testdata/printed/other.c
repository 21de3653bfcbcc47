/* Part of program.c. */
struct opaque { long secret; };
static struct opaque instance = {42};
static volatile int retries = 52, twice = 2, only_in_other = 61;

struct opaque *make_opaque(void) { return retries + twice + only_in_other ? &instance : 0; }
