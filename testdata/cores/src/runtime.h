/*
 * All that the programs here need in place of a C library.
 *
 * In each program a comment of the form @NAME marks the line that the frame of
 * function NAME must show. The tests read their expected lines from these.
 */
#define APART __attribute__((noipa))
#define FOLDED static inline __attribute__((always_inline))
/* Keeps other lines' code away from a fault. */
#define FENCE(value) ({ __asm__ volatile("" : "+r"(value)); __asm__ volatile(""); })

#define FUNCTION(name, code) \
	".text\n.balign 4\n.globl " #name "\n.hidden " #name "\n.type " #name ", @function\n" \
	#name ":\n" code ".size " #name ", . - " #name "\n"

#if defined __x86_64__
enum { SYS_MUNMAP = 11, SYS_NANOSLEEP = 35 };
__asm__(FUNCTION(_start, "xor %ebp, %ebp\n mov %rsp, %rdi\n call drop_vdso\n call main\n hlt\n"));

FOLDED void system_call(long number, long a, long b)
{
	__asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b) : "rcx", "r11", "memory");
}

#elif defined __s390__
#ifdef __s390x__
#define ADD_IMMEDIATE "aghi"
#else
#define ADD_IMMEDIATE "ahi"
#endif
enum { SYS_MUNMAP = 91, SYS_NANOSLEEP = 162 };
__asm__(FUNCTION(_start, "la %r2, 0(%r15)\n " ADD_IMMEDIATE " %r15, -160\n xc 0(160, %r15), 0(%r15)\n"
			 "brasl %r14, drop_vdso\n brasl %r14, main\n .short 0\n"));

FOLDED void system_call(long number, long a, long b)
{
	register long r1 __asm__("r1") = number, r2 __asm__("r2") = a, r3 __asm__("r3") = b;
	__asm__ volatile("svc 0" : "+d"(r2) : "d"(r1), "d"(r3) : "memory");
}

#elif defined __m68k__
enum { SYS_MUNMAP = 91, SYS_NANOSLEEP = 162 };
__asm__(FUNCTION(_start, "sub.l %fp, %fp\n pea (%sp)\n bsr.l drop_vdso\n bsr.l main\n illegal\n"));

FOLDED void system_call(long number, long a, long b)
{
	register long d0 __asm__("d0") = number, d1 __asm__("d1") = a, d2 __asm__("d2") = b;
	__asm__ volatile("trap #0" : "+d"(d0) : "d"(d1), "d"(d2) : "memory");
}

#elif defined __sparc__
enum { SYS_MUNMAP = 73, SYS_NANOSLEEP = 249 };
#ifdef __arch64__
#define SYSTEM_TRAP "ta 0x6d\n"
#define STACK_BIAS "2047"
#define WINDOW_SIZE "128"
#else
#define SYSTEM_TRAP "ta 0x10\n"
#define STACK_BIAS "0"
#define WINDOW_SIZE "64"
#endif
__asm__(FUNCTION(_start, "mov %g0, %fp\n add %sp, " STACK_BIAS "+" WINDOW_SIZE ", %o0\n call drop_vdso\n sub %sp, 48, %sp\n"
			 "call main\n nop\n unimp 0\n"));

FOLDED void system_call(long number, long a, long b)
{
	register long g1 __asm__("g1") = number, o0 __asm__("o0") = a, o1 __asm__("o1") = b;
	__asm__ volatile(SYSTEM_TRAP : "+r"(o0), "+r"(o1) : "r"(g1) : "cc", "memory");
}
#endif

/* The vDSO is the kernel's code, and these cores are to hold only ours. */
#ifdef __cplusplus
extern "C"
#endif
APART void drop_vdso(unsigned long *stack)
{
	enum { AT_SYSINFO_EHDR = 33, SECTIONS_AT = 24 + 2 * sizeof(long) };

	stack += *stack + 2; /* the arguments */
	while (*stack++)     /* the environment */
		;
	for (; *stack; stack += 2)
		if (*stack == AT_SYSINFO_EHDR) /* its section headers are in its last page */
			system_call(SYS_MUNMAP, stack[1], *(long *)(stack[1] + SECTIONS_AT));
}
