# CTest runs this script for each test program, with the variables that braid_test has set. It asks
# the program for its cases, and adds a test called PROGRAM.CASE for each.
#
# doctest's own doctest_discover_tests splits names at semicolons, and cannot give one case more
# time or more cores than another.

# `marks` are those of marks.hpp. `filter` selects the case, and is empty for a whole program.
function(add_case test marks filter)
  add_test("${test}" "${program}" "--test-case=${filter}")
  set_tests_properties("${test}" PROPERTIES TIMEOUT 300 ENVIRONMENT "${environment}")
  if(marks MATCHES "slow")
    set_tests_properties("${test}" PROPERTIES TIMEOUT 900 COST 1000)
  endif()
  if(marks MATCHES "two_cores")
    set_tests_properties("${test}" PROPERTIES PROCESSORS 2)
  endif()
endfunction()

# The program's listing is a call of this function for each case (main.cpp).
function(listed_case title marks)
  # CTest starts first what took longest last time, but it forgets a name that holds a space.
  string(REPLACE " " "_" test "${name}.${title}")
  string(REGEX REPLACE "[,\\]" "\\\\\\0" filter "${title}")
  add_case("${test}" "${marks}" "${filter}")
endfunction()

execute_process(COMMAND "${program}" --list-test-cases --reporters=ctest TIMEOUT 60
                OUTPUT_VARIABLE listing RESULT_VARIABLE status)
if(NOT whole AND status EQUAL 0 AND listing)
  cmake_language(EVAL CODE "${listing}")
else()
  # A program that is not built, cannot start or has no cases gets here too, and fails as one test.
  add_case(${name} slow "")
endif()
