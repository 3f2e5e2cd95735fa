# Which top-level folder may include which (docs/internals/architecture.md). A folder may also
# include whatever those on its line may, but never another folder's detail/, nor framework/loop/.
#
# - base/records/ holds what the emulator writes and the framework reads, such as a run's outcome,
#   because neither may include the other.
# - The emulator includes observers/trace_format.hpp, and two headers stay in stages/grey/, because
#   a header's path never moves once a release has documented it.
# - The framework only declares a fuzzer's default services, and fuzzers/default_services.hpp
#   defines them. So every fuzzer has the cluster, and the framework does not depend on NATS.
set(base_uses "")
set(binary_uses base)
set(solvers_uses "")
set(emulator_uses base binary solvers/expr observers/trace_format.hpp)
set(framework_uses base)
set(cluster_uses framework)
set(observers_uses framework solvers/expr)
set(feedbacks_uses observers)
set(executors_uses observers binary emulator/protocol)
set(stages_uses observers solvers binary)
set(fuzzers_uses cluster executors feedbacks stages)
set(tools_uses fuzzers)
set(layers base binary solvers emulator framework cluster observers feedbacks executors stages
           fuzzers tools)

# As a part of the build, this makes <braid/FOLDER/...> work, and runs itself as a script whenever
# a source file has changed.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/braid)
  foreach(layer ${layers})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${layer} ${PROJECT_BINARY_DIR}/include/braid/${layer}
         SYMBOLIC)
    list(APPEND patterns ${layer}/*.[ch] ${layer}/*.[ch]pp)
  endforeach()
  if(PROJECT_IS_TOP_LEVEL)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
    add_custom_command(
      OUTPUT layers.checked DEPENDS ${sources} ${CMAKE_CURRENT_LIST_FILE} VERBATIM
      WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
      COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_LIST_FILE}
      COMMAND ${CMAKE_COMMAND} -E touch ${PROJECT_BINARY_DIR}/layers.checked)
    add_custom_target(layers ALL DEPENDS layers.checked)
  endif()
  return()
endif()

foreach(layer ${layers})
  foreach(used ${${layer}_uses})
    list(APPEND ${layer}_uses ${${used}_uses})
  endforeach()
  list(REMOVE_DUPLICATES ${layer}_uses)
  list(JOIN ${layer}_uses "|" allowed)

  file(GLOB_RECURSE sources RELATIVE ${CMAKE_SOURCE_DIR} ${layer}/*.[ch] ${layer}/*.[ch]pp)
  foreach(source ${sources})
    file(STRINGS ${source} headers REGEX "^#include (.braid/|\"\\.\\./)")
    list(TRANSFORM headers REPLACE "^#include .(braid/)?([^>\"]*).*" "\\2")
    list(FILTER headers EXCLUDE REGEX "^${layer}/")
    foreach(header ${headers})
      if(header MATCHES "/detail/|^framework/loop/")
        message(SEND_ERROR "${source} includes ${header}, which is private to its folder. "
                           "Move what both need out of there.")
      elseif(NOT header MATCHES "^(${allowed})(/|$)")
        string(REPLACE "|" ", " list "${allowed}")
        message(SEND_ERROR "${source} includes ${header}, but ${layer}/ may include only its own "
                           "headers and these: ${list}. Move what both need to a lower layer.")
      endif()
    endforeach()
  endforeach()
endforeach()
