# Braid inside another project, through FetchContent or add_subdirectory. What is set here holds for
# Braid's folders only.

# project() gives its version to an outer project that has none.
if(outer_version STREQUAL "")
  foreach(part "" _MAJOR _MINOR _PATCH _TWEAK)
    unset(CMAKE_PROJECT_VERSION${part} CACHE)
  endforeach()
endif()

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  string(APPEND CMAKE_C_FLAGS " ${CMAKE_C_FLAGS_RELEASE}")
  string(APPEND CMAKE_CXX_FLAGS " ${CMAKE_CXX_FLAGS_RELEASE}")
endif()

# The outer project's warnings are not meant for this code, and its sanitizers cannot share a
# process with a guest. The emulator is made of the same libraries as the fuzzer.
add_compile_options(-w -fno-sanitize=all)
add_link_options(-fno-sanitize=all)

# To be called once all targets are declared.
function(braid_finish_subproject)
  # Only what the outer project links is built.
  get_directory_property(folders SUBDIRECTORIES)
  foreach(folder ${folders})
    set_property(DIRECTORY ${folder} PROPERTY EXCLUDE_FROM_ALL ON)
  endforeach()

  get_target_property(libraries braid_all INTERFACE_LINK_LIBRARIES)
  set_target_properties(${libraries} PROPERTIES SYSTEM ON)

  # So that a fuzzer which the outer project installs has them beside it.
  get_property(emulators GLOBAL PROPERTY braid_emulators)
  if(emulators)
    install(TARGETS ${emulators} RUNTIME COMPONENT braid_emulators OPTIONAL)
  endif()
endfunction()
