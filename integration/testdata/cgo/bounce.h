int bounce(int left);
int fault(void);
