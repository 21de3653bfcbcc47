#include "folded.h"

static inline int plum_mass(struct fruit *p) { return p->weight * 7; /* @plum_mass */ }
KEEP int plum_weight(struct fruit *plum) { return plum_mass(plum) + 1; /* @plum_weight */ }
KEEP int plums(struct fruit *p) { return plum_weight(p) * 3; /* @plums */ }

KEEP static int stock(void) { return nowhere->count * 11; /* @other */ }
KEEP int other_stock(void) { return stock(); /* @other_stock */ }
