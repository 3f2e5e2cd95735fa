cmake_minimum_required(VERSION 3.25)
project(braid VERSION 0.1.0 LANGUAGES C CXX)

option(BRAID_WERROR "Treat compiler warnings as errors" OFF)
option(BRAID_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(framework)
add_subdirectory(observers)
add_subdirectory(feedbacks)
add_subdirectory(stages)

if(BRAID_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
