braid_library(
  stages
  SOURCES mutations.cpp
          peers.cpp
          trim.cpp
          yield_shares.cpp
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
          operands/call_patches.cpp
          operands/colourise.cpp
          operands/integer_patches.cpp
          operands/patch.cpp
  PUBLIC braid::observers
  PRIVATE fmt::fmt)
