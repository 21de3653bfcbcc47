/* Two libraries that program.c loads once its other thread is asleep. With FIXED, the variable has a place beside each thread's descriptor. */
#ifdef FIXED
__attribute__((tls_model("initial-exec"))) __thread int late_fixed = 50;
void set_late(void) { late_fixed = 53; }
#else
__attribute__((tls_model("global-dynamic"))) __thread int late[1024] = {40};
void set_late(void) { late[0] = 43; }
#endif
