pkg_check_modules(z3 REQUIRED IMPORTED_TARGET z3)

# No Z3 here: this target is linked into the emulator. Boost and xxHash are used as headers only.
braid_library(
  expressions
  SOURCES expr/evaluator.cpp
          expr/node.cpp
          expr/path.cpp
          expr/pool.cpp
          expr/rewrite.cpp
          expr/rewrite_arithmetic.cpp
          expr/rewrite_bits.cpp
          expr/rewrite_conditions.cpp
          expr/rewrite_layout.cpp
          expr/smtlib_writer.cpp
  PUBLIC Boost::headers)

braid_library(
  solvers
  SOURCES answer_cache.cpp
          c_api.cpp
          cascade.cpp
          fuzzy/analysis.cpp
          fuzzy/byte_set.cpp
          fuzzy/byte_table.cpp
          fuzzy/checker.cpp
          fuzzy/input_group.cpp
          fuzzy/inverse.cpp
          fuzzy/kernels.cpp
          fuzzy/local_search.cpp
          fuzzy/metadata.cpp
          fuzzy/multi_goal.cpp
          fuzzy/phases.cpp
          fuzzy/phases/brute_force.cpp
          fuzzy/phases/gradient_descent.cpp
          fuzzy/phases/input_to_state.cpp
          fuzzy/phases/interesting_constants.cpp
          fuzzy/phases/inversion.cpp
          fuzzy/phases/mutations.cpp
          fuzzy/program.cpp
          fuzzy/ranges.cpp
          fuzzy/reasoner.cpp
          fuzzy/search.cpp
          fuzzy/transfer_backward.cpp
          fuzzy/transfer_forward.cpp
          fuzzy/wrapped_interval.cpp
          fuzzy_sat.cpp
          objectives.cpp
          query_file.cpp
          z3/exporter.cpp
          z3/importer.cpp
          z3/lexer.cpp
          z3/names.cpp
          z3/script.cpp
          z3_solver.cpp
  PUBLIC braid::expressions PkgConfig::z3)

# Honours `#pragma omp simd`, without OpenMP's runtime.
set_source_files_properties(fuzzy/kernels.cpp PROPERTIES COMPILE_OPTIONS -fopenmp-simd)
