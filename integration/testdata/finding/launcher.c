#include <unistd.h>

int main(void) { return execl(LOADER, LOADER, "--inhibit-cache", "/plain", (char *)0); }
