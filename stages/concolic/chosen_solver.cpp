#include <braid/stages/concolic/chosen_solver.hpp>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>

namespace braid {

static_assert(solvers::Solver<ChosenSolver>);

// All solvers made from these options share one cache, so answers carry over between traces.
ChosenSolver::Options::Options(std::string default_kind) : kind(std::move(default_kind)) {
  cascade.fuzzy.cache = std::make_shared<solvers::AnswerCache>();
}

void ChosenSolver::Options::declare(Declarations& declarations) {
  declarations.option(
      {"--solver", "fuzzy|z3|cascade", "Fuzzy-SAT, Z3, or one and then the other"},
      [this](const std::string& name) {
        if (name != "fuzzy" && name != "z3" && name != "cascade") {
          throw UsageError("--solver takes fuzzy, z3 or cascade, not " + quoted(name));
        }
        kind = name;
      });
  for (const std::string& part : cascade.parts()) {
    declarations.add_part(Role::technique, "solver-" + part, switches.emplace_back());
  }
  declarations.add_part(Role::technique, "solver-refinements", refinements);
}

ChosenSolver::Either ChosenSolver::make(solvers::Path& path, const Options& options) {
  solvers::CascadeOptions cascade = options.cascade;
  if (!options.refinements.enabled) {
    cascade.fuzzy.follow_paper();
    cascade.z3.lazy = false;
    cascade.z3.max_work *= 10;  // About the paper's ten seconds.
  }
  if (options.kind == "z3") return Either(std::in_place_type<solvers::Z3Solver>, path, cascade.z3);
  const std::vector<std::string> parts = cascade.parts();
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const bool switched_off = index < options.switches.size() && !options.switches[index].enabled;
    if (switched_off || (options.kind == "fuzzy" && parts[index] == "z3")) {
      cascade.fuzzy.disabled.push_back(parts[index]);
    }
  }
  return Either(std::in_place_type<solvers::Cascade>, path, std::move(cascade));
}

ChosenSolver::ChosenSolver(solvers::Path& path, const Options& options)
    : path_(path), solver_(make(path, options)) {}

solvers::Answer ChosenSolver::solve(solvers::Expr branch, solvers::Optimistic optimistic) {
  return std::visit([&](auto& solver) { return solver.solve(branch, optimistic); }, solver_);
}

void ChosenSolver::limit_z3(std::uint32_t work) {
  if (auto* cascade = std::get_if<solvers::Cascade>(&solver_)) cascade->limit_z3(work);
}

std::vector<solvers::PartCounters> ChosenSolver::counters() const {
  return std::visit([](const auto& solver) { return solver.counters(); }, solver_);
}

}  // namespace braid
