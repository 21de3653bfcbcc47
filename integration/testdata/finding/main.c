int outer(int (*next)(int));

int main(void) { return outer(0) + 1; }
