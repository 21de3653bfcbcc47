/* A call through a hook that nobody set. */
#include "runtime.h"

struct plugin { int (*on_save)(int); };

APART int run_hook(const struct plugin *plugin, int document)
{
	return plugin->on_save(document) + 1; /* @run_hook */
}

APART int save_document(int document)
{
	struct plugin plugin = {0};
	return run_hook(&plugin, document) + 1; /* @save_document */
}

int main(void)
{
	return save_document(3) + 1; /* @main */
}
