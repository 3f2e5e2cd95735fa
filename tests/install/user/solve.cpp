// Prints the byte that is 42 when multiplied by 3.
#include <iostream>

#include <braid/solvers/cascade.hpp>
#include <braid/solvers/expr/build.hpp>

int main() {
  using namespace braid::solvers;
  const std::vector<std::uint8_t> seed = {0};
  ExprPool pool;
  Path path{pool, seed};
  const Answer answer = Cascade{path}.solve(eq(pool.input(0) * 3, 42));
  std::cout << int{patched(seed, answer.assignment.value())[0]} << '\n';
}
