braid_library(
  stages
  SOURCES foreign_queue.cpp
          frontier.cpp
          known_fields.cpp
          mutations.cpp
          peers.cpp
          trim.cpp
          detail/itinerary.cpp
          detail/yield_shares.cpp
          grey/brackets.cpp
          grey/fields.cpp
          grey/grey_conc.cpp
          grey/identify.cpp
          grey/linear.cpp
          grey/monotonic.cpp
          grey/path_constraint.cpp
          grey/search.cpp
          grey/spawn.cpp
          grey/strings.cpp
          grey/trace_store.cpp
          grey/word_pairs.cpp
          operands/alignment.cpp
          operands/call_patches.cpp
          operands/colourise.cpp
          operands/field_finder.cpp
          operands/influence.cpp
          operands/integer_patches.cpp
          operands/patch.cpp
          operands/checksums/checksum.cpp
          operands/checksums/checksums.cpp
          operands/checksums/recognition.cpp
          operands/lengths/gauges.cpp
          operands/lengths/lengths.cpp
          operands/numbers/digit_filling.cpp
          operands/numbers/equations.cpp
          operands/numbers/functions.cpp
          operands/numbers/number_patches.cpp
          operands/numbers/numerals.cpp
          operands/numbers/root_search.cpp
          operands/numbers/variable.cpp
  PUBLIC braid::observers
  PRIVATE fmt::fmt)

# Apart, so that a fuzzer without these stages does not need Z3.
braid_library(
  concolic
  SOURCES concolic/allowance.cpp concolic/branch_filter.cpp concolic/chosen_solver.cpp
          concolic/leads.cpp concolic/trace_walk.cpp concolic_tracer.cpp
  PUBLIC braid::solvers braid::stages)
