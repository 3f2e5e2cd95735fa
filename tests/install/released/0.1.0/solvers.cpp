// Calls the two functions of solvers.md, and names what its table offers.
#include <algorithm>
#include <cassert>

#include <braid/solvers/c_api.h>
#include <braid/solvers/solver.hpp>
#include <braid/solvers/z3/importer.hpp>

#include "blocks/explore.inc"
#include "blocks/squares.inc"

static_assert(Solver<FuzzySat> && Solver<Z3Solver> && Solver<Cascade>);
static_assert(std::is_class_v<Z3Importer> && std::is_class_v<AnswerCache>);

int main() {
  const std::vector<std::uint8_t> seed = {0, 0};
  std::vector<int> lengths;
  for (const auto& input : explore(seed)) lengths.push_back(input[1] << 8 | input[0]);
  assert(lengths.size() == 3 && lengths[0] >= 1000 && lengths[1] == 200 && lengths[2] == 999);

  ExprPool pool;
  Path path{pool, seed};
  const Answer answer = solver_with_squares(path).solve(eq(pool.input(0), 49));
  assert(patched(seed, answer.assignment.value())[0] == 49);
}
