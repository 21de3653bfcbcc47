/* A C program that calls testdata/cgo, built as a library. Go reads the same arguments. */
#include <stdlib.h>

void Back(int left);

__attribute__((noinline)) int serve(int times) {
	Back(times); /* @serve */
	return 1;
}

int main(int count, char **arguments) {
	return !serve(atoi(arguments[1])); /* @main */
}
