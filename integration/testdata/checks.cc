// Fails in the way that its argument names. A comment @NAME marks the line to blame.
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <vector>

#define APART extern "C" __attribute__((noipa))

APART int past_end(std::vector<int> &list)
{
	return list[2]; /* @past_end */
}

APART int no_value(std::optional<int> &maybe)
{
	int extra = rand();
	return *maybe + extra; /* @no_value */
}

APART void give_up() { abort(); }

APART int handled()
{
	std::set_terminate(give_up);
	throw std::range_error("out of paper"); /* @handled */
}

APART int stored()
{
	std::exception_ptr kept = std::make_exception_ptr(std::range_error("kept"));
	std::rethrow_exception(kept); /* @stored */
}

APART void raise_again(int number)
{
	signal(number, SIG_DFL);
	raise(number);
}

int *volatile nowhere;

APART int raised()
{
	signal(SIGSEGV, raise_again);
	*nowhere = 1; /* @raised */
	return 0;
}

APART int __lookup()
{
	*nowhere = 1; /* @__lookup */
	return 0;
}

APART void log_and_abort(int) { abort(); }

APART int trapped()
{
	signal(SIGILL, log_and_abort);
	__builtin_trap();
}

int main(int, char **arguments)
{
	std::vector<int> list;
	std::optional<int> maybe;
	const char *way = arguments[1];
	if (!strcmp(way, "past_end")) return past_end(list) + 1;
	if (!strcmp(way, "no_value")) return no_value(maybe) + 1;
	if (!strcmp(way, "handled")) return handled() + 1;
	if (!strcmp(way, "stored")) return stored() + 1;
	if (!strcmp(way, "raised")) return raised() + 1;
	if (!strcmp(way, "trapped")) return trapped() + 1;
	return __lookup() + 1;
}
