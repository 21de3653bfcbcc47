#include "folded.h"

static inline int plum_mass(struct fruit *p) { return p->weight * 7; /* @plum_mass */ }
KEEP int plum_weight(struct fruit *p) { return plum_mass(p) + 1; /* @plum_weight */ }
KEEP int plums(struct fruit *p) { return plum_weight(p) * 3; /* @plums */ }
