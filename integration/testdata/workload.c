/* Keeps the C library busy, for a test that stops it at arbitrary instructions. */
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RECORDS = 8 };

static int by_text(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

static char *describe(int n)
{
    char *text = malloc(40 + n * 37 % 300);
    snprintf(text, 40, "%c%s-%04x %.3f %ld", 'a' + n * 7 % 26, n % 3 ? "order" : "refund", n * 2654435761u >> 16, n / 7.0, strtol("-12", NULL, 10) * n);
    return realloc(text, strlen(text) + 1);
}

static int count_matches(char **records)
{
    regex_t pattern;
    regmatch_t groups[3];
    int count = 0;
    if (regcomp(&pattern, "^.(order|refund)-([0-9a-f]+) [0-2]", REG_EXTENDED))
        abort();
    for (int i = 0; i < RECORDS; i += 4)
        count += regexec(&pattern, records[i], 3, groups, 0) == 0;
    regfree(&pattern);
    return count;
}

int main(void)
{
    char *records[RECORDS];
    for (int i = 0; i < RECORDS; i++)
        records[i] = describe(i);
    qsort(records, RECORDS, sizeof *records, by_text);
    printf("%d of %d match, from %s\n", count_matches(records), RECORDS, records[0]);
    for (int i = 0; i < RECORDS; i++)
        free(records[i]);
    return 0;
}
