// Throws in the way that its own name says. A comment @NAME marks the line to blame.
#include <cstring>
#include <exception>
#include <stdexcept>
#include <string>
#include <vector>

#define APART extern "C" __attribute__((noipa))

namespace bank {
struct Overdrawn : std::runtime_error {
	using std::runtime_error::runtime_error;
};
struct Frozen : std::exception {
	const char *what() const noexcept override { return "the account is frozen"; }
};
struct Unknown : std::exception {
	std::string other = "not this one", text;
	explicit Unknown(int id) : text("there is no account numbered " + std::to_string(id)) {}
	const char *what() const noexcept override { return text.c_str(); }
};
struct Silent {
	const char *text = "never printed";
	virtual ~Silent() {}
	virtual const char *describe() const { return text; }
};
}

APART int constant()
{
	throw bank::Frozen(); /* @constant */
}

APART int member()
{
	throw bank::Unknown(31); /* @member */
}

APART int silent()
{
	throw bank::Silent(); /* @silent */
}

APART int no_memory()
{
	throw std::bad_alloc(); /* @no_memory */
}

APART int derived()
{
	throw bank::Overdrawn("by 12 pounds"); /* @derived */
}

APART int from_library()
{
	std::vector<int> none;
	return none.at(7); /* @from_library */
}

APART int number()
{
	throw 42; /* @number */
}

// An exception that was caught leaves its bytes behind.
APART int after_caught()
{
	try {
		throw std::logic_error("the stale one, which is long enough to be stored apart");
	} catch (const std::exception &) {
	}
	throw std::range_error("the live one"); /* @after_caught */
}

// In a dynamic program this keeps the text of the handler's own buffer, which lies just past the exception.
static bool keep_freed;
extern "C" void __libc_free(void *);
extern "C" __attribute__((weak)) void free(void *block) noexcept
{
	if (!keep_freed)
		__libc_free(block);
}

APART int text_nearby()
{
	keep_freed = true;
	throw bank::Frozen(); /* @text_nearby */
}

#define WAY(function) if (!strcmp(name, #function)) return function() + 1;

int main(int, char **arguments)
{
	const char *name = strrchr(arguments[0], '/') + 1;
	WAY(constant) WAY(member) WAY(silent) WAY(no_memory) WAY(derived) WAY(from_library) WAY(number) WAY(after_caught) WAY(text_nearby)
}
