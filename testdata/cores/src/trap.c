/* A fault whose signal has another number on SPARC, and which s390 and m68k report from the next instruction. */
#include "runtime.h"

APART int reject(volatile int *misaligned)
{
#ifdef __sparc__
	int value = *misaligned; /* @reject on SPARC */
	FENCE(value);
	return value;
#else
	__builtin_trap(); /* @reject elsewhere */
#endif
}

APART int validate(char *buffer)
{
	return reject((int *)(buffer + 1)) + 1; /* @validate */
}

int main(void)
{
	int buffer[2];
	return validate((char *)buffer) + 1; /* @main */
}
