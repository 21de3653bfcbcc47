/* Two functions that call each other until the stack is spent. */
#include "runtime.h"

APART int parse_list(int depth);

APART int parse_item(int depth)
{
	volatile char token[40];
	token[depth & 7] = 1;
	return parse_list(depth + 1) + token[0]; /* @parse_item */
}

APART int parse_list(int depth)
{
	volatile char token[24];
	token[depth & 7] = 1;
	return parse_item(depth + 1) + token[0]; /* @parse_list */
}

int main(void)
{
	return parse_list(0) + 1; /* @main */
}
