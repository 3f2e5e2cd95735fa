/* A caller written in C, so that the header is held to that language. */
#include <braid/solvers/c_api.h>

BraidResult solve_from_c(BraidSolverKind kind, uint8_t input[2]) {
  Z3_config config = Z3_mk_config();
  Z3_context z3 = Z3_mk_context(config);
  Z3_sort byte = Z3_mk_bv_sort(z3, 8);
  Z3_ast first = Z3_mk_const(z3, Z3_mk_int_symbol(z3, 0), byte);
  Z3_ast second = Z3_mk_const(z3, Z3_mk_string_symbol(z3, "k!1"), byte);

  const uint8_t seed[] = {3, 7};
  BraidSolver* solver = braid_solver_new(kind, z3, seed, sizeof seed);
  braid_solver_assume(solver,
                      Z3_mk_eq(z3, Z3_mk_bvadd(z3, first, second), Z3_mk_int(z3, 10, byte)));
  const BraidResult result =
      braid_solver_solve(solver, Z3_mk_eq(z3, first, Z3_mk_int(z3, 4, byte)), 0, input);

  braid_solver_free(solver);
  Z3_del_context(z3);
  Z3_del_config(config);
  return result;
}
