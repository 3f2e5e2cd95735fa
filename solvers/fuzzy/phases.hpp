// The phases of MUTATE. Each proposes candidates for a goal, and knows nothing of the others.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace braid::solvers {

class Search;

struct Phase {
  std::string name;  // For `--disable` and the counters.
  std::function<void(Search&)> run;
};

// In the order in which they run: cheap and precise first.
[[nodiscard]] std::vector<Phase> default_phases();

// Defined in phases/.
namespace phases {

void input_to_state(Search& search);
void brute_force(Search& search);
void inversion(Search& search);
void interesting_constants(Search& search);
void gradient_descent(Search& search);
void deterministic(Search& search);
void havoc(Search& search);
void sweep(Search& search);

}  // namespace phases
}  // namespace braid::solvers
