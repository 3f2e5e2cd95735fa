#include <braid/solvers/fuzzy/phases.hpp>

namespace braid::solvers {

std::vector<Phase> default_phases() {
  return {
      {"input-to-state", phases::input_to_state},
      {"brute-force", phases::brute_force},
      {"inversion", phases::inversion},
      {"constants", phases::interesting_constants},
      {"gradient-descent", phases::gradient_descent},
      {"deterministic", phases::deterministic},
      {"havoc", phases::havoc},
      {"sweep", phases::sweep},
  };
}

}  // namespace braid::solvers
