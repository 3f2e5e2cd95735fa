# Braid's parsers as a harness for its in-process executor. These copies of their sources have
# coverage and sanitizers, and the linker prefers them to those in the libraries.
set(parsers
    executors/fork_server/detail/handshake.cpp
    executors/qemu/detail/program.cpp
    executors/target/script.cpp
    binary/elf/eh_frame.cpp
    binary/elf/elf_file.cpp
    binary/elf/go_table.cpp
    base/archive.cpp
    cluster/detail/address.cpp
    cluster/detail/manifest.cpp
    cluster/detail/message.cpp
    framework/store/entry_name.cpp
    framework/team/journal.cpp
    framework/store/saved_state.cpp
    framework/store/status_files.cpp
    framework/store/stored_target.cpp
    framework/command_line/dictionary.cpp
    base/text.cpp
    observers/trace_reader.cpp
    solvers/expr/evaluator.cpp
    solvers/expr/node.cpp
    solvers/expr/pool.cpp
    solvers/z3/lexer.cpp
    solvers/z3/script.cpp)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB rewrites ${PROJECT_SOURCE_DIR}/solvers/expr/rewrite*.cpp)

add_executable(self_fuzzer EXCLUDE_FROM_ALL harness.cpp program_parsers.cpp stored_parsers.cpp
                                            trace_parser.cpp ${parsers} ${rewrites})
target_compile_options(self_fuzzer PRIVATE -O1 -g1 -fno-builtin ${braid_sanitizers}
                                           -fsanitize-coverage=trace-pc,trace-cmp)
# The instrumented parsers come first, and so take the place of the libraries' own.
target_link_options(self_fuzzer PRIVATE ${braid_sanitizers} -Wl,--allow-multiple-definition)
target_link_libraries(self_fuzzer PRIVATE braid::harness_main braid::executors braid::fork_server
                                          braid::solvers fmt::fmt nlohmann_json::nlohmann_json)
set_target_properties(self_fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/targets)

braid_test(
  self
  SOURCES self_test.cpp
  LIBRARIES braid::cluster braid::observers nlohmann_json::nlohmann_json
  NEEDS self_fuzzer)
