// gcc folds the static functions itself. A constructor has two symbols, which are no alternatives.
#define KEEP __attribute__((noinline))
struct Node { int weight; Node *next; KEEP Node(Node *); Node(Node *n, int w) : weight(w), next(n) {} };
Node *volatile nowhere;
volatile int scale;
void (*volatile visit)(Node *);

KEEP static int apple_total(Node *p) { int sum = 0; for (; p->weight; p = p->next) { visit(p); sum += scale; } return sum; /* @apple_total */ }
KEEP static int pear_total(Node *p) { int sum = 0; for (; p->weight; p = p->next) { visit(p); sum += scale; } return sum; }

// It then clones these two, to pass p->next itself, and drops all trace of the second.
KEEP static int apple_weight(Node *p) { return p->next->weight * 7; }
KEEP static int pear_weight(Node *p) { return p->next->weight * 7; }
KEEP int pears(Node *p) { return pear_weight(p) + 1; }
KEEP int apples(Node *p) { return apple_weight(p) + 2; }

Node::Node(Node *other) : weight(other->weight) {} /* @Node::Node */

int main(int, char **argv) {
	switch (argv[1][0]) {
	case '1': return apple_total(nowhere) + 1; /* @one */
	case '2': return pear_total(nowhere) + 2; /* @two */
	case '4': { Node last(nullptr, 0); return pears(&last) + apples(&last); }
	default: return Node(nowhere).weight + 3; /* @three */
	}
}
