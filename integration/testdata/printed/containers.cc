// Each "want" line has an expression, and the value that the code gives it. See integration/print_test.go.
#include <array>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#define KEEP(x) __asm__ volatile("" : : "r"(&x) : "memory")
int *volatile nowhere;

struct Port { int number; };
struct alignas(32) Wide { char letter; };
struct Closer { int closed = 3; void operator()(Port *port) const { delete port; } };

namespace shop {
int limit = 11;
inline namespace v2 { int version = 2; }
enum class Size { Small = -1, Large = 7 };
enum Colour { Red, Green };
namespace { int hidden = 12; }

struct Named { std::string name = "ada"; virtual ~Named() {} };
struct Counted { long count = 5; static int instances; static constexpr int most = 99; };
struct Left : virtual Counted { int left = 1, side = 1; };
struct Right : virtual Counted { int right = 2, side = 2; };
struct Cart : Named, Left, Right {
  int limit = 13;
  union { int whole = 0x01010101; unsigned char bytes[4]; };
  Size size = Size::Small;
  int fail(const Port &port, Right *as_right);
};
int Counted::instances = 14;
} // namespace shop
int limit = 10;

// want: limit => 13
// want: ::limit => 10
// want: shop::limit => 11
// want: version => 2
// want: shop::version => 2
// want: hidden => 12
// want: name => "ada"
// want: this->count => 5
// want: instances => 14
// want: shop::Counted::instances => 14
// want: shop::Counted::most => 99
// want: side => !more than one base
// want: ((shop::Right *)this)->side => 2
// want: ((Cart *)as_right)->limit => 13
// want: bytes => {1, 1, 1, 1}
// want: size => Small
// want: Size::Large => Large
// want: (int)Size::Small => -1
// want: port => @ADDRESS: {number = 80}
// want: port.number => 80
// want: *as_right => {<Counted> = {count = 5}, right = 2, side = 2}
// want: shop::nothing => !no variable has this name

std::string brief = "tiny", wordy = "a string too long to be kept in place", empty, with_nul("a\0b", 3), exactly(15, 'x');
std::wstring wide = L"größe";
std::u16string sixteen = u"a\U0001F600";
std::string_view view = std::string_view("northwest").substr(0, 5);
// want: brief => "tiny"
// want: wordy => "a string too long to be kept in place"
// want: empty => ""
// want: with_nul => "a\x00b"
// want: exactly => "xxxxxxxxxxxxxxx"
// want: wide => "größe"
// want: sixteen => "a😀"
// want: view => "north"
// want: wordy[2] => 115 's'

std::vector<int> sizes{1, 2, 3, 4}, none;
std::vector<bool> bits{true, false, true};
std::vector<std::vector<std::string>> nested{{"a", "b"}, {}, {"c"}};
std::array<short, 2> pair{-1, 2};
std::deque<int> queue;
// want: sizes => {1, 2, 3}
// want: sizes[2] => 3
// want: sizes[3] => !outside its 3 elements
// want: sizes[Green] => 2
// want: none => {}
// want: bits => {true, false, true}
// want: nested => {{"a", "b"}, {}, {"c"}}
// want: nested[2][0] => "c"
// want: pair => {-1, 2}
// want: pair[1] => 2
// want: queue[0] => -1
// want: queue[300] => 299
// want: queue[301] => !outside its 301 elements

std::list<double> ratios{0.5, -2};
std::list<Wide> aligned{{'a'}, {'b'}};
std::list<std::list<char>> words{{'h', 'i'}, {}};
std::set<std::string> tags{"b", "a", "c"};
std::multiset<int> repeats{2, 1, 2};
std::map<int, std::string> names{{3, "three"}, {1, "one"}, {2, "two"}}, no_names;
std::map<char, std::map<int, long long>> tables{{'a', {{1, -9000000000}}}};
std::set<int> many;
std::set<std::set<int>> groups{{1, 2}, {3}};
std::unordered_map<int, std::unordered_map<char, bool>> flags{{1, {{'a', true}}}};
std::unordered_map<std::string, int> ages{{"alice", 53}};
std::unordered_set<long> seen{7};
std::unordered_multimap<int, Wide> doubles{{1, {'a'}}, {1, {'a'}}};
// want: ratios => {0.5, -2}
// want: aligned => {{letter = 97 'a'}, {letter = 98 'b'}}
// want: words => {{104 'h', 105 'i'}, {}}
// want: tags => {"a", "b", "c"}
// want: repeats => {1, 2, 2}
// want: names => {[1] = "one", [2] = "two", [3] = "three"}
// want: no_names => {}
// want: tables => {[97 'a'] = {[1] = -9000000000}}
// want: groups => {{1, 2}, {3}}
// want: flags => {[1] = {[97 'a'] = true}}
// want: many[1500] => 1500
// want: ages => {["alice"] = 53}
// want: seen => {7}
// want: doubles => {[1] = {letter = 97 'a'}, [1] = {letter = 97 'a'}}

std::optional<Port> some = Port{64}, reset = Port{69};
std::optional<std::string> text = "maybe";
std::unique_ptr<Port> only = std::make_unique<Port>(Port{75}), null;
std::unique_ptr<Port, Closer> closing(new Port{76});
std::unique_ptr<int[]> numbers(new int[2]{77, 78});
std::shared_ptr<Port> shared = std::make_shared<Port>(Port{86});
std::weak_ptr<Port> weak = shared, expired = std::make_shared<Port>(Port{87});
// want: some => {number = 64}
// want: some->number => 64
// want: reset => nullopt
// want: reset->number => !is nullopt
// want: text => "maybe"
// want: only => ADDRESS: {number = 75}
// want: only->number => 75
// want: null => 0x0
// want: *null => !the pointer is null
// want: *closing => {number = 76}
// want: numbers[1] => 78
// want: shared => ADDRESS: {number = 86}
// want: weak => ADDRESS: {number = 86}
// want: expired => expired

std::vector<int> backwards{1, 2}, endless{1, 2};
std::string overlong(40, 'x');
std::list<int> ring{1, 2, 3};
std::map<int, int> tangled{{1, 1}, {2, 2}, {3, 3}};
std::unordered_set<int> looped{1, 2, 3};
// want: backwards => !it ends before it starts
// want: endless => !do not lie in the process's memory
// want: overlong => !more than its capacity
// want: ring => !do not point back
// want: tangled => !damaged
// want: looped => !do not lead through 3 elements

static void spoil() {
  char **ends = (char **)&backwards;
  ends[1] = ends[0] - 64;
  ends = (char **)&endless;
  ends[1] = ends[2] = ends[0] + (1 << 29);
  ((size_t *)&overlong)[1] = 1 << 30;
  auto second = ++ring.begin();
  second._M_node->_M_next = ring.begin()._M_node;
  tangled.begin()._M_node->_M_right = tangled.find(2)._M_node;
  auto first = looped.begin()._M_cur;
  first->_M_nxt->_M_nxt = first;
}

__attribute__((noinline)) int shop::Cart::fail(const Port &port, Right *as_right) {
  KEEP(hidden);
  int result = *nowhere + Counted::most + (int)Size::Large;
  KEEP(port); KEEP(*as_right); KEEP(*this);
  return result;
}

int main() {
  sizes.pop_back();
  reset.reset();
  for (int i = 0; i < 300; i++) queue.push_back(i);
  queue.push_front(-1);
  for (int i = 2000; i >= 0; i--) many.insert(i);
  shop::Colour colour = shop::Green;
  KEEP(colour);
  spoil();
  auto cart = new shop::Cart;
  return cart->fail(Port{80}, cart);
}
