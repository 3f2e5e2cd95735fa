find_package(doctest QUIET)
find_package(rapidcheck QUIET)
add_custom_target(tests)
if(NOT doctest_FOUND OR NOT rapidcheck_FOUND)
  # A plain build needs neither, so only running the tests fails.
  add_test(NAME dependencies COMMAND sh -c
           "echo 'doctest or RapidCheck is missing: ./dev test installs them'; exit 1")
  return()
endif()

include(support/Targets.cmake)
include(support/Tests.cmake)

# Every folder with a CMakeLists.txt is a part of the tests. Those inside install/ are not: they are
# users' projects, which the tests copy out of the tree.
file(GLOB_RECURSE folders CONFIGURE_DEPENDS CMakeLists.txt)
list(REMOVE_ITEM folders ${CMAKE_CURRENT_LIST_FILE})
list(TRANSFORM folders REPLACE "/CMakeLists.txt$" "")
list(FILTER folders EXCLUDE REGEX "/tests/install/[^/]+$")
if(BRAID_SANITIZE)  # The ordinary build already gives this one sanitizers.
  list(REMOVE_ITEM folders ${CMAKE_CURRENT_SOURCE_DIR}/self)
endif()
foreach(folder ${folders})
  add_subdirectory(${folder})
endforeach()
