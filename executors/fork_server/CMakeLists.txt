braid_library(
  fork_server
  SOURCES afl_program.cpp detail/afl_target.cpp detail/fork_server.cpp detail/fork_server_driver.cpp
          detail/handshake.cpp detail/input_file.cpp
  PUBLIC braid::containment braid::executors
  PRIVATE fmt::fmt)
