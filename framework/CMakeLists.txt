braid_library(
  framework
  SOURCES archive.cpp
          bytes.cpp
          command_line.cpp
          console.cpp
          coverage.cpp
          declarations.cpp
          dictionary.cpp
          files.cpp
          input_files.cpp
          interrupt.cpp
          power_scheduler.cpp
          priority_scheduler.cpp
          set_cover.cpp
          settings.cpp
          text.cpp
          tokens.cpp
          detail/campaign.cpp
          detail/output_directory.cpp
          detail/saved_state.cpp
          detail/status_files.cpp
  PUBLIC Boost::headers
  PRIVATE CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json PkgConfig::xxhash)
