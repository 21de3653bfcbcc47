// A unit with much DWARF, which is linked in many times.
#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

namespace store {
template <int N> struct Record {
    std::string key;
    std::vector<long> values;
};

template <int N> class Table {
  public:
    void add(long value) {
        std::ostringstream key;
        key << "row-" << value;
        auto record = std::make_shared<Record<N>>(Record<N>{key.str(), {value}});
        by_name[record->key] = record;
        by_value[value].push_back(record);
        rows.push_back(*record);
    }
    void sort(const std::function<int()> &visit) {
        std::sort(rows.begin(), rows.end(), [&](const auto &a, const auto &b) {
            return visit() + a.values[0] < b.values[0];
        });
    }

  private:
    std::map<std::string, std::shared_ptr<Record<N>>> by_name;
    std::unordered_map<long, std::deque<std::shared_ptr<Record<N>>>> by_value;
    std::vector<Record<N>> rows;
};

template <int N> __attribute__((noipa)) void query(int (*next)()) {
    Table<N> table;
    for (long value : {3, 1, 2}) table.add(value);
    table.sort(next);
}
} // namespace store

static void enter(int (*next)()) {
    store::query<0>([] { return 0; });
    store::query<1>(next);
}

__attribute__((section("units"), used)) static auto *const entry = enter;
