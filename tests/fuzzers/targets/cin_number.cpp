// Reads a number as C++ programs do, and aborts if it is 417.
#include <cstdlib>
#include <iostream>

int main() {
  int number = 0;
  if (std::cin >> number && number == 417) std::abort();
  std::cout << number << '\n';
}
