# Apart from braid::braid, because it stands in front of memcmp and its relatives.
braid_library(
  in_process APART
  SOURCES *.cpp detail/*.cpp
  PUBLIC braid::executor_support
  PRIVATE fmt::fmt ${CMAKE_DL_LIBS})
# A harness may bring its own hooks.
braid_keep_apart(detail/comparison_hooks.cpp detail/counter_hooks.cpp detail/entry_points.cpp
                 detail/string_hooks.cpp)
# Also in a debug build: the linker may pick the harness's instrumented copy of any function that
# is not inlined, and a hook that called one would call itself.
target_compile_options(braid_in_process PRIVATE -O2)
