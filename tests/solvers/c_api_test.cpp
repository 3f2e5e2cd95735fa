#include <braid/solvers/c_api.h>

#include <array>
#include <memory>

#include <doctest/doctest.h>
#include <z3++.h>

#include "support/files.hpp"

extern "C" BraidResult solve_from_c(BraidSolverKind kind, uint8_t* input);

namespace braid::test {
namespace {

using Input = std::array<std::uint8_t, 2>;

struct Client {
  z3::context context;
  z3::expr byte = context.bv_const("k!0", 8);
  Input seed{5, 9};
  Input input{};
  std::unique_ptr<BraidSolver, decltype(&braid_solver_free)> owner{
      braid_solver_new(BRAID_FUZZY_SAT, context, seed.data(), seed.size()), braid_solver_free};
  BraidSolver* solver = owner.get();
};

}  // namespace

TEST_CASE("a C program solves a query with each solver") {
  for (const BraidSolverKind kind : {BRAID_FUZZY_SAT, BRAID_Z3, BRAID_CASCADE}) {
    Input input{};
    CHECK(solve_from_c(kind, input.data()) == BRAID_SAT);
    CHECK(input == Input{4, 6});
  }
}

TEST_CASE_FIXTURE(Client, "the C interface has all four primitives") {
  REQUIRE(braid_solver_assume(solver, uge(byte, 4) && ule(byte, 7)) == BRAID_SAT);
  CHECK(braid_solver_solve(solver, byte == 20, 0, input.data()) == BRAID_UNSAT);
  CHECK(braid_solver_solve(solver, byte == 20, 1, input.data()) == BRAID_OPTIMISTIC);
  CHECK(input == Input{20, 9});

  std::uint64_t value = 0;
  CHECK(braid_solver_min(solver, byte * 3, &value, input.data()) == BRAID_SAT);
  CHECK(value == 12);
  CHECK(braid_solver_max(solver, byte * 3, &value, input.data()) == BRAID_SAT);
  CHECK(input == Input{7, 9});

  std::uint64_t sum = 0;
  const auto add = [](void* total, std::uint64_t found, const std::uint8_t* bytes) {
    CHECK(found == bytes[0]);
    *static_cast<std::uint64_t*>(total) += found;
  };
  CHECK(braid_solver_all(solver, byte, 100, add, &sum) == BRAID_SAT);
  CHECK(sum == 4 + 5 + 6 + 7);
}

TEST_CASE_FIXTURE(Client, "the C interface reports errors and carries on") {
  CHECK(braid_solver_assume(solver, byte == 6) == BRAID_ERROR);
  CHECK(contains(braid_solver_error(solver), "violates"));
  CHECK(braid_solver_solve(solver, context.bv_const("k!2", 8) == 1, 0, input.data()) ==
        BRAID_ERROR);
  CHECK(contains(braid_solver_error(solver), "byte 2"));
  CHECK(braid_solver_solve(solver, context.int_const("n") > 1, 0, input.data()) == BRAID_ERROR);
  CHECK(braid_solver_solve(solver, nullptr, 0, input.data()) == BRAID_ERROR);
  CHECK(braid_solver_new(BRAID_Z3, nullptr, seed.data(), seed.size()) == nullptr);
  CHECK(braid_solver_solve(solver, byte == 6, 0, input.data()) == BRAID_SAT);
}

TEST_CASE_FIXTURE(Client, "the C interface names an argument that is NULL") {
  const auto error_of = [&](BraidResult result) {
    return std::string(result == BRAID_ERROR ? braid_solver_error(solver) : "no error");
  };
  std::uint64_t value = 0;
  CHECK(error_of(braid_solver_solve(solver, byte == 6, 0, nullptr)) == "`input` is NULL");
  for (const auto optimise : {braid_solver_min, braid_solver_max}) {
    CHECK(error_of(optimise(solver, byte, nullptr, input.data())) == "`value` is NULL");
    CHECK(error_of(optimise(solver, byte, &value, nullptr)) == "`input` is NULL");
    CHECK(optimise(nullptr, byte, &value, input.data()) == BRAID_ERROR);
  }
  CHECK(error_of(braid_solver_all(solver, byte, 1, nullptr, nullptr)) == "`found` is NULL");
  CHECK(error_of(braid_solver_assume(solver, nullptr)) == "the expression is NULL");
}

}  // namespace braid::test
