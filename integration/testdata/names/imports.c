/* Built once as a library, with -DLIBRARY, and once as the program that reaches it by a tail call through the PLT. */
#define KEEP __attribute__((noipa))
int exported(int *p);
#ifdef LIBRARY
KEEP static int hidden(int *p, int n) { return *p + n; /* @hidden */ }
volatile int offset;
int exported(int *p) { return hidden(p + offset, offset); /* @exported */ }
#else
int *volatile nowhere;
KEEP int wrapper(void) { return exported(nowhere); /* @wrapper */ }
int main(int argc, char **argv) {
	if (argv[1][0] == '1')
		return wrapper() + 1; /* @one */
	return exported(nowhere) + 2; /* @two */
}
#endif
