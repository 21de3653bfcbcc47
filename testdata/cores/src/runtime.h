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

#if defined __powerpc64__ && _CALL_ELF == 1 /* The symbol names a descriptor. */
#define FUNCTION(name, code) \
	".section .opd, \"aw\"\n.balign 8\n.globl " #name "\n.hidden " #name "\n.type " #name ", %function\n" \
	#name ": .quad .L." #name ", .TOC.@tocbase, 0\n" \
	".text\n.balign 4\n.L." #name ":\n" code ".size " #name ", . - .L." #name "\n"
#else
#define FUNCTION(name, code) \
	".text\n.balign 4\n.globl " #name "\n.hidden " #name "\n.type " #name ", %function\n" \
	#name ":\n" code ".size " #name ", . - " #name "\n"
#endif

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

#elif defined __aarch64__
enum { SYS_MUNMAP = 215, SYS_NANOSLEEP = 101 };
__asm__(FUNCTION(_start, "mov x29, #0\n mov x0, sp\n bl drop_vdso\n bl main\n brk #0\n"));

FOLDED void system_call(long number, long a, long b)
{
	register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
	__asm__ volatile("svc #0" : "+r"(x0) : "r"(x8), "r"(x1) : "memory");
}

#elif defined __riscv
enum { SYS_MUNMAP = 215, SYS_NANOSLEEP = 101 };
__asm__(FUNCTION(_start, ".option push\n.option norelax\n lla gp, __global_pointer$\n.option pop\n"
			 "li s0, 0\n mv a0, sp\n call drop_vdso\n call main\n ebreak\n"));

FOLDED void system_call(long number, long a, long b)
{
	register long a7 __asm__("a7") = number, a0 __asm__("a0") = a, a1 __asm__("a1") = b;
	__asm__ volatile("ecall" : "+r"(a0) : "r"(a7), "r"(a1) : "memory");
}

#elif defined __powerpc64__
enum { SYS_MUNMAP = 91, SYS_NANOSLEEP = 162 };
#if _CALL_ELF == 1
#define SET_TOC ""
#define LEAST_FRAME "112"
#else
#define SET_TOC "addis 2, 12, .TOC. - _start@ha\n addi 2, 2, .TOC. - _start@l\n"
#define LEAST_FRAME "32"
#endif
__asm__(FUNCTION(_start, SET_TOC "mr 3, 1\n li 0, 0\n stdu 0, -" LEAST_FRAME "(1)\n"
			 "bl drop_vdso\n nop\n bl main\n nop\n trap\n"));

FOLDED void system_call(long number, long a, long b)
{
	register long r0 __asm__("r0") = number, r3 __asm__("r3") = a, r4 __asm__("r4") = b;
	__asm__ volatile("sc" : "+r"(r0), "+r"(r3), "+r"(r4) : : "r5", "r6", "r7", "r8", "r9", "r10", "r11", "r12", "ctr", "cr0", "memory");
}

#elif defined __mips__
#ifdef __mips64
#define ADD_IMMEDIATE "daddiu"
#define SYS_CLONE "5055"
enum { SYS_MUNMAP = 5011, SYS_NANOSLEEP = 5034 };
#else
#define ADD_IMMEDIATE "addiu"
#define SYS_CLONE "4120"
enum { SYS_MUNMAP = 4091, SYS_NANOSLEEP = 4166 };
#endif
/* A function finds the GOT from its own address, in t9. */
#define CALL(name) "bal 1f\n1: " ADD_IMMEDIATE " $25, $31, %lo(" #name " - 1b)\n bal " #name "\n"
__asm__(FUNCTION(_start, "move $4, $sp\n " ADD_IMMEDIATE " $sp, $sp, -16\n" CALL(drop_vdso) CALL(main) "break\n"));

FOLDED void system_call(long number, long a, long b)
{
	register long v0 __asm__("$2") = number, a0 __asm__("$4") = a, a1 __asm__("$5") = b;
	__asm__ volatile("syscall" : "+r"(v0) : "r"(a0), "r"(a1)
			 : "$1", "$3", "$7", "$8", "$9", "$10", "$11", "$12", "$13", "$14", "$15", "$24", "$25", "hi", "lo", "memory");
}

#else /* These run under qemu-user, which has no vDSO. */
#define NO_VDSO
#if defined __i386__
__asm__(FUNCTION(_start, "xor %ebp, %ebp\n call main\n hlt\n"));
#elif defined __powerpc__
__asm__(FUNCTION(_start, "li 0, 0\n stwu 0, -16(1)\n bl main\n trap\n"));
#elif defined __arm__
/* The unwind tables name the routines that would read them. */
__asm__(FUNCTION(_start, "mov fp, #0\n bl main\n udf #0\n") ".set __aeabi_unwind_cpp_pr0, 0\n.set __aeabi_unwind_cpp_pr1, 0\n");
#endif
#endif

#ifndef NO_VDSO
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
#endif
