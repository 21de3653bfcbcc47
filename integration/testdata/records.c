/* A shared library that calls back into the program through the C library. */
#include <stdlib.h>

int sort_records(int *records, size_t count, int (*compare)(const void *, const void *))
{
	qsort(records, count, sizeof *records, compare); /* @sort_records */
	return records[0];
}
