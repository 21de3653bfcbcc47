// Functions of one name that all read through null. Each has a pointer of its own, so that no two are merged.
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace shop {
struct Order { int count; };
struct Invoice { long net; };
}

int *volatile nowhere[6];

static int save(shop::Order *) { return *nowhere[0] * 3; }
static int save(const shop::Invoice &, const size_t copies) { return *nowhere[1] ^ copies; }
static int save(int32_t number) { return *nowhere[2] - number; }
static int save(int64_t number) { return *nowhere[3] << number; }
static int save() { return *nowhere[4] | 5; }

template <class Key> struct Store {
	int save(Key, shop::Order *) const { return *nowhere[5] & 6; }
};

int main(int count, char **arguments)
{
	auto is = [=](const char *way) { return !strcmp(arguments[1], way); };
	if (is("order"))
		return save(static_cast<shop::Order *>(nullptr));
	if (is("invoice"))
		return save(shop::Invoice(), count);
	if (is("narrow"))
		return save(static_cast<int32_t>(count));
	if (is("wide"))
		return save(static_cast<int64_t>(count));
	if (is("nothing"))
		return save();
	return Store<size_t>().save(count, nullptr);
}
