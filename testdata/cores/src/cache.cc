/* C++ names, in a position-independent program. It has no data, and so needs no loader. */
#include "runtime.h"

namespace store {
namespace {
/* gcc records no mangled name for a function with internal linkage. */
struct Slot {
	volatile int value;

	__attribute__((always_inline)) int read() const
	{
		int result = value; /* @store::(anonymous namespace)::Slot::read */
		FENCE(result);
		return result;
	}
};
} // namespace

template <typename Key> struct Cache {
	void *slots;

	APART int get(Key key) const
	{
		const Slot *slot = static_cast<const Slot *>(slots) + key;
		FENCE(slot);
		return slot->read() + 1; /* @store::Cache<int>::get */
	}

	__attribute__((always_inline)) int operator[](Key key) const
	{
		return get(key) + 1; /* @store::Cache<int>::operator[] */
	}
};

APART int lookup(int key)
{
	Cache<int> cache = {nullptr};
	return cache[key] + 1; /* @store::lookup */
}
} // namespace store

int main()
{
	return store::lookup(2) + 1; /* @main */
}
