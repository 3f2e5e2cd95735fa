/* Braid's solvers for a concolic engine that builds its expressions with Z3's C API.
 *
 * Input byte i is the 8-bit constant with the integer symbol i, or with the name "k!i". A solver
 * serves one trace and one thread. A call that fails returns BRAID_ERROR, and braid_solver_error
 * says why; the solver stays usable. */
#ifndef BRAID_SOLVERS_C_API_H
#define BRAID_SOLVERS_C_API_H

#include <stddef.h>
#include <stdint.h>

#include <z3.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(readability-identifier-naming) */
typedef struct BraidSolver BraidSolver;

typedef enum { BRAID_FUZZY_SAT, BRAID_Z3, BRAID_CASCADE } BraidSolverKind;

typedef enum {
  BRAID_ERROR = -1,
  BRAID_UNKNOWN,
  BRAID_SAT,
  BRAID_UNSAT,
  BRAID_OPTIMISTIC /* The input satisfies the branch, but not the path. */
} BraidResult;
/* NOLINTEND(readability-identifier-naming) */

/* Copies the seed. The context must outlive the solver. Returns NULL for a bad argument. */
BraidSolver* braid_solver_new(BraidSolverKind kind, Z3_context context, const uint8_t* seed,
                              size_t seed_size);
void braid_solver_free(BraidSolver* solver);

/* Adds a condition to the path. Returns BRAID_SAT, or BRAID_ERROR if the seed violates it. */
BraidResult braid_solver_assume(BraidSolver* solver, Z3_ast condition);

/* In these three, `input` has room for the seed, and gets the whole patched seed if there is one.
 * Objectives are unsigned and at most 64 bits wide. */
BraidResult braid_solver_solve(BraidSolver* solver, Z3_ast branch, int optimistic, uint8_t* input);
BraidResult braid_solver_min(BraidSolver* solver, Z3_ast objective, uint64_t* value,
                             uint8_t* input);
BraidResult braid_solver_max(BraidSolver* solver, Z3_ast objective, uint64_t* value,
                             uint8_t* input);

/* Calls `found` for up to `limit` values of the objective, ascending, each with its input. */
typedef void BraidWitnessCallback(void* user, uint64_t value, const uint8_t* input);
BraidResult braid_solver_all(BraidSolver* solver, Z3_ast objective, size_t limit,
                             BraidWitnessCallback* found, void* user);

/* The reason for the last BRAID_ERROR. Valid until the next call. */
const char* braid_solver_error(const BraidSolver* solver);

#ifdef __cplusplus
}
#endif

#endif
