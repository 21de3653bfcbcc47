// Enough templates, lambdas and inlining to fill a line table. It is only compiled.
#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace {
struct Row {
	std::string key;
	std::vector<long> values;
};

long weight(const Row &row) { return row.values.empty() ? 0 : row.values.front() * row.key.size(); }
} // namespace

// The linker discards this, and leaves its debug information behind at address 0.
std::map<long, std::string> unused(const std::vector<std::string> &keys)
{
	std::map<long, std::string> result;
	for (const auto &key : keys)
		result[key.size()] += key;
	return result;
}

int main(int count, char **words)
{
	std::map<std::string, std::shared_ptr<Row>> index;
	std::vector<Row> rows;
	for (int i = 0; i < count; i++) {
		rows.push_back({words[i], {i, count}});
		index[words[i]] = std::make_shared<Row>(rows.back());
	}
	std::function<bool(const Row &, const Row &)> lighter = [](const Row &a, const Row &b) { return weight(a) < weight(b); };
	std::sort(rows.begin(), rows.end(), lighter);
	return weight(rows.front()) + index.size();
}
