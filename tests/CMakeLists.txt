find_package(doctest QUIET)
find_package(rapidcheck QUIET)
add_custom_target(tests)
if(NOT doctest_FOUND OR NOT rapidcheck_FOUND)
  # A plain build needs neither, so only running the tests fails.
  add_test(NAME dependencies COMMAND sh -c
           "echo 'doctest or RapidCheck is missing: ./dev test installs them'; exit 1")
  return()
endif()

add_subdirectory(support)
add_subdirectory(targets)
add_subdirectory(executors)
add_subdirectory(tools)
add_subdirectory(solvers)
add_subdirectory(framework)
add_subdirectory(feedbacks)
add_subdirectory(stages)
add_subdirectory(fuzzers)
