#include <unistd.h>

int main(void) { return getppid() + getuid() + getgid() + getegid() + geteuid(); }
