int bounce(int left);
int fault(void);
void spin(void);
void block(void);
