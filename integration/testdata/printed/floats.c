/* Each "want" line has an expression, and the value that the code gives it. See integration/print_test.go. */
long double half = 1.5L, tenth = 0.1L;
_Complex long double turn = 2.5L;
// want: half => 1.5
// want: tenth => 0.1
// want: turn => 2.5 + 0i

/* A static program with one thread has no layouts for a debugger. The linker drops the first and the last of these. */
__thread int unused_copy = 1, copy = 2;
int unused = 3;
// want: copy => 4
// want: unused => !optimized out
// want: unused_copy => !optimized out

int main(void)
{
	copy = half + tenth + (long double)turn;
	return *(volatile int *)0;
}
