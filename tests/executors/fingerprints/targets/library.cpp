// Bugs that end in the standard library. Capital letters pick those that -DNEW adds.
#include <cstdio>
#include <map>
#include <string>
#include <vector>

std::vector<int> numbers(2);
std::map<std::string, int> table{{"a", 1}};
char text[8];
volatile int sink;

#ifdef NEW
[[gnu::noinline]] int new_index() { return numbers.at(sink + 7) * 3; }
[[gnu::noinline]] int new_number() { return std::stoi(text + 1) * 3; }
[[gnu::noinline]] int new_key() { return table.at(text + 1) * 3; }
#endif

[[gnu::noinline]] int old_index() { return numbers.at(sink + 5) + 1; }
[[gnu::noinline]] int old_number() { return std::stoi(text) + 1; }
[[gnu::noinline]] int old_key() { return table.at(text) + 1; }

int main() {
  const int choice = std::getchar();
  if (choice == 'i') sink = old_index();
  if (choice == 'n') sink = old_number();
  if (choice == 'k') sink = old_key();
#ifdef NEW
  if (choice == 'I') sink = new_index();
  if (choice == 'N') sink = new_number();
  if (choice == 'K') sink = new_key();
#endif
}
