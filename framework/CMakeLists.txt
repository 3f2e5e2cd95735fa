braid_library(
  framework
  SOURCES archive.cpp
          bytes.cpp
          command_line.cpp
          console.cpp
          coverage.cpp
          declarations.cpp
          dictionary.cpp
          environment.cpp
          files.cpp
          finding.cpp
          input_files.cpp
          interrupt.cpp
          known_findings.cpp
          power_scheduler.cpp
          priority_scheduler.cpp
          set_cover.cpp
          settings.cpp
          text.cpp
          tokens.cpp
          detail/campaign.cpp
          detail/campaign_start.cpp
          detail/campaign_team.cpp
          detail/code_watch.cpp
          detail/combined_status.cpp
          detail/dispatch.cpp
          detail/entry_name.cpp
          detail/finding_store.cpp
          detail/foreign_folder.cpp
          detail/in_flight.cpp
          detail/instance.cpp
          detail/instance_process.cpp
          detail/journal.cpp
          detail/output_directory.cpp
          detail/peer_queue.cpp
          detail/progress_bar.cpp
          detail/resumption.cpp
          detail/saved_state.cpp
          detail/seed_files.cpp
          detail/shell.cpp
          detail/siblings.cpp
          detail/status_files.cpp
          detail/stop_conditions.cpp
          detail/stored_target.cpp
          detail/supervisor.cpp
          detail/team.cpp
          detail/whole_file.cpp
  PUBLIC Boost::headers
  PRIVATE CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json PkgConfig::xxhash)
# For the emulators, whose forks are cheaper the less they link.
braid_keep_apart(bytes.cpp files.cpp text.cpp)
add_subdirectory(detail/cluster)

# Every program can print the completion scripts, for its own name.
set(scripts "")
foreach(shell bash fish zsh)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS completion/${shell}.in)
  file(READ completion/${shell}.in script)
  string(APPEND scripts "{\"${shell}\", R\"script(${script})script\"},\n")
endforeach()
file(CONFIGURE OUTPUT completion_scripts.inc CONTENT "@scripts@" @ONLY)
set_source_files_properties(
  detail/shell.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}
                              COMPILE_DEFINITIONS BRAID_VERSION="${PROJECT_VERSION}")
