void move_code(void *inside, int options);
int outer(int (*next)(int));

int main(void) {
	move_code(outer, HOW);
	return outer(0) + 1;
}
