#include <braid/solvers/c_api.h>

#include <algorithm>
#include <variant>

#include <braid/solvers/cascade.hpp>
#include <braid/solvers/z3/importer.hpp>

using namespace braid::solvers;

struct BraidSolver {
  using Any = std::variant<FuzzySat, Z3Solver, Cascade>;

  BraidSolver(BraidSolverKind kind, Z3_context context, std::span<const std::uint8_t> seed)
      : importer(context, pool),
        path(pool, seed),
        any(kind == BRAID_FUZZY_SAT ? Any{FuzzySat{path}}
            : kind == BRAID_Z3      ? Any{Z3Solver{path}}
                                    : Any{Cascade{path}}) {}

  void write(const Assignment& assignment, std::uint8_t* input) {
    std::ranges::copy(patched(path.seed().bytes(), assignment), input);
  }

  ExprPool pool;
  Z3Importer importer;
  Path path;
  Any any;
  std::string error;
};

namespace {

// Calls `action(concrete solver, expression)`. No exception may cross into C.
BraidResult guarded(BraidSolver* self, Z3_ast ast, auto action) {
  if (self == nullptr) return BRAID_ERROR;
  try {
    if (ast == nullptr) throw QueryError("the expression is NULL");
    const Expr e = self->importer.import(ast);
    return std::visit([&](auto& solver) { return action(solver, e); }, self->any);
  } catch (const std::exception& error) {
    self->error = error.what();
    return BRAID_ERROR;
  }
}

// Rejects a null output pointer before any work is done.
void require(bool given, const char* name) {
  if (!given) throw QueryError(std::string(name) + " is NULL");
}

// `input` may be null only if the seed is empty.
void require_input(BraidSolver* self, const uint8_t* input) {
  require(input != nullptr || self->path.seed().bytes().empty(), "`input`");
}

Expr word_sized(Expr objective) {
  if (objective.width() > 64) throw QueryError("an objective may be at most 64 bits wide");
  return objective;
}

BraidResult deliver(BraidSolver* self, const Witness& witness, uint64_t* value, uint8_t* input) {
  *value = static_cast<std::uint64_t>(witness.value);
  self->write(witness.assignment, input);
  return BRAID_SAT;
}

}  // namespace

BraidSolver* braid_solver_new(BraidSolverKind kind, Z3_context context, const uint8_t* seed,
                              size_t seed_size) {
  if (kind > BRAID_CASCADE || context == nullptr || (seed == nullptr && seed_size > 0))
    return nullptr;
  try {
    return new BraidSolver{kind, context, {seed, seed_size}};
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void braid_solver_free(BraidSolver* solver) { delete solver; }

BraidResult braid_solver_assume(BraidSolver* solver, Z3_ast condition) {
  return guarded(solver, condition, [&](auto&, Expr e) {
    if (!solver->path.add(e)) throw QueryError("the seed violates the condition");
    return BRAID_SAT;
  });
}

BraidResult braid_solver_solve(BraidSolver* solver, Z3_ast branch, int optimistic, uint8_t* input) {
  return guarded(solver, branch, [&](auto& concrete, Expr e) {
    require_input(solver, input);
    const Answer answer = concrete.solve(e, Optimistic{optimistic != 0});
    if (!answer.assignment) return answer.verdict == Verdict::unsat ? BRAID_UNSAT : BRAID_UNKNOWN;
    solver->write(*answer.assignment, input);
    return answer.verdict == Verdict::sat ? BRAID_SAT : BRAID_OPTIMISTIC;
  });
}

BraidResult braid_solver_min(BraidSolver* solver, Z3_ast objective, uint64_t* value,
                             uint8_t* input) {
  return guarded(solver, objective, [&](auto& concrete, Expr e) {
    require(value != nullptr, "`value`");
    require_input(solver, input);
    return deliver(solver, concrete.solve_min(word_sized(e)), value, input);
  });
}

BraidResult braid_solver_max(BraidSolver* solver, Z3_ast objective, uint64_t* value,
                             uint8_t* input) {
  return guarded(solver, objective, [&](auto& concrete, Expr e) {
    require(value != nullptr, "`value`");
    require_input(solver, input);
    return deliver(solver, concrete.solve_max(word_sized(e)), value, input);
  });
}

BraidResult braid_solver_all(BraidSolver* solver, Z3_ast objective, size_t limit,
                             BraidWitnessCallback* found, void* user) {
  return guarded(solver, objective, [&](auto& concrete, Expr e) {
    require(found != nullptr, "`found`");
    for (const Witness& witness : concrete.solve_all(word_sized(e), limit).witnesses) {
      const auto input = patched(solver->path.seed().bytes(), witness.assignment);
      found(user, static_cast<std::uint64_t>(witness.value), input.data());
    }
    return BRAID_SAT;
  });
}

const char* braid_solver_error(const BraidSolver* solver) {
  return solver != nullptr ? solver->error.c_str() : "the solver is NULL";
}
