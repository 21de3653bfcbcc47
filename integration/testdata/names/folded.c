/* The functions for apples, pears and plums have the same code. The first argument picks the way to one of them. */
#include "folded.h"
struct fruit *volatile nowhere;

static inline int apple_mass(struct fruit *p) { return p->weight * 7; /* @apple_mass */ }
KEEP int apple_weight(struct fruit *p) { return apple_mass(p) + 1; /* @apple_weight */ }
KEEP int apples(struct fruit *p) { return apple_weight(p) * 3; /* @apples */ }

static inline int pear_mass(struct fruit *p) { return p->weight * 7; /* @pear_mass */ }
KEEP int pear_weight(struct fruit *p) { return pear_mass(p) + 1; /* @pear_weight */ }
KEEP int pears(struct fruit *p) { return pear_weight(p) * 3; /* @pears */ }

int (*volatile weigh)(struct fruit *) = pear_weight;

KEEP int count(struct fruit *p) { return p->count - 9; /* @count */ }
int tally(struct fruit *p) __attribute__((alias("count")));

/* The other file has a static function of this name and code. */
KEEP static int stock(void) { return nowhere->count * 11; /* @stock */ }

int main(int argc, char **argv) {
	switch (argv[1][0]) {
	case '1': return apples(nowhere) + 1; /* @one */
	case '2': return pears(nowhere) + 2; /* @two */
	case '3': return plums(nowhere) + 3; /* @three */
	case '4': return weigh(nowhere) + 4;
	case '6': return stock() + 6; /* @six */
	case '7': return other_stock() + 7; /* @seven */
	default: return tally(nowhere) + 5; /* @five */
	}
}
