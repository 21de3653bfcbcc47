#define KEEP __attribute__((noinline))
struct fruit { int count, weight; };
extern struct fruit *volatile nowhere;
int plums(struct fruit *p), other_stock(void);
