/* For building with frame pointers and no unwind tables. It ends in a leaf. */
#include "runtime.h"

APART int warm_up(int depth)
{
	volatile int scratch[6];
	scratch[0] = depth;
	return depth ? warm_up(depth - 1) + scratch[0] : 0;
}

/* With no frame of its own, so that the chain alone would skip its caller. */
__attribute__((optimize("omit-frame-pointer")))
APART int read_field(volatile int *record)
{
	return record[1];
}

APART int decode_record(volatile int *record)
{
	volatile int stale[40]; /* holds return addresses that warm_up left */
	stale[0] = 1;
	return read_field(record) + stale[0];
}

APART int load_table(volatile int *record)
{
	return decode_record(record) + 1;
}

int main(void)
{
	int sum = warm_up(8);
	return load_table(0) + sum;
}
