set(built ${PROJECT_BINARY_DIR}/targets)
foreach(name records marks)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/${name}.c)
  set(program ${built}/campaign_${name})
  add_custom_command(
    OUTPUT ${program} ${program}_afl VERBATIM
    DEPENDS ${source}
    COMMAND ${CMAKE_C_COMPILER} -O1 -s -w ${source} -o ${program}
    COMMAND ${CMAKE_COMMAND} -E env AFL_QUIET=1 afl-clang-fast -O1 -w ${source} -o ${program}_afl)
  list(APPEND programs ${program} ${program}_afl)
endforeach()

set(source ${CMAKE_CURRENT_SOURCE_DIR}/library.c)
set(library ${CMAKE_C_COMPILER} -w ${source} -shared -fPIC -Wl,-soname,libcampaign.so)
add_custom_command(
  OUTPUT ${built}/campaign_library_user VERBATIM
  DEPENDS ${source}
  COMMAND ${library} -O1 -DSTEP=1 -o ${built}/libcampaign_1.so
  COMMAND ${library} -O0 -DSTEP=2 -o ${built}/libcampaign_2.so
  COMMAND ${CMAKE_C_COMPILER} -w ${source} ${built}/libcampaign_1.so -Wl,-rpath,$ORIGIN -o
          ${built}/campaign_library_user)
add_custom_target(campaign_targets DEPENDS ${programs} ${built}/campaign_library_user)

braid_test(
  campaigns
  SOURCES *.cpp
  LIBRARIES braid::concolic braid::stages nlohmann_json::nlohmann_json
  NEEDS braid campaign_targets eclipser fuzzolic)
