/* The first letter of the argument chooses a way to fail. */
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noipa))

char *volatile nowhere;
volatile int zero;

APART int divide(void) { return 100 / zero; }

APART int overflow(void)
{
	int sum;
	__asm__ volatile("add %0, %1, %1" : "=r"(sum) : "r"(0x7fffffff));
	return sum;
}

APART int in_slot(void)
{
	int value;
	__asm__ volatile(".set noreorder\n beql $0, $0, 1f\n lbu %0, 8(%1)\n nop\n1: .set reorder" : "=r"(value) : "r"(nowhere));
	return value;
}

static void give_up(int signal) { abort(); }

APART int in_library(void) { return strlen(nowhere) + 1; }

APART int print(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	return vprintf(format, arguments) + 1;
}

int main(int count, char **arguments)
{
	switch (arguments[1][0]) {
	case 'd':
		return divide() + 1;
	case 'o':
		return overflow() + 1;
	case 'h':
		signal(SIGSEGV, give_up);
		return in_slot() + 2;
	case 'p':
		return print("%s", nowhere + 1) + 1;
	case 's':
		return in_slot() + 1;
	}
	return in_library() + 1;
}
