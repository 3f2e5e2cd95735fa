# braid_emulator_folder_source(RESULT FOLDER) writes a source file that tells a fuzzer where the
# emulators are. It goes on the link line, where the compiler accepts sources too: unlike a target's
# sources or definitions, that reaches a program through any private dependency.
function(braid_emulator_folder_source result folder)
  set(${result} "${CMAKE_CURRENT_BINARY_DIR}/braid_emulator_folder.cpp" PARENT_SCOPE)
  file(CONFIGURE OUTPUT braid_emulator_folder.cpp @ONLY CONTENT [[
extern "C" const char* const braid_emulator_folder __attribute__((weak));
const char* const braid_emulator_folder = R"path(@folder@)path";
]])
endfunction()
