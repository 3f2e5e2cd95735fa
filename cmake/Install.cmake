# Installs what Targets.cmake's functions have declared, as a prefix that can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

get_target_property(libraries braid_all INTERFACE_LINK_LIBRARIES)
get_property(apart GLOBAL PROPERTY braid_libraries_apart)
list(APPEND libraries ${apart})
get_property(programs GLOBAL PROPERTY braid_programs)
get_property(emulators GLOBAL PROPERTY braid_emulators)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/braid)

install(TARGETS ${programs})
if(emulators)
  install(TARGETS ${emulators} OPTIONAL)  # Whichever have been built.
endif()
install(FILES LICENSE README.md cmake/package/copyright TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY fuzzers/examples DESTINATION ${CMAKE_INSTALL_DOCDIR}/fuzzers
        PATTERN CMakeLists.txt EXCLUDE)

install(DIRECTORY stages/grammars DESTINATION ${CMAKE_INSTALL_DOCDIR}/stages)

# The man pages come from --help. Only a build of the solvers alone can lack Python.
find_program(BRAID_PYTHON python3)
if(BRAID_PYTHON)
  list(TRANSFORM programs PREPEND bin/ OUTPUT_VARIABLE paths)
  add_custom_command(OUTPUT man/fuzzy-sat.1 DEPENDS cmake/manual.py ${programs} VERBATIM
                     COMMAND ${BRAID_PYTHON} ${PROJECT_SOURCE_DIR}/cmake/manual.py man man ${paths})
  add_custom_target(man_pages ALL DEPENDS man/fuzzy-sat.1)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/man/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 OPTIONAL)
endif()

# The libraries are two sets, so that the solvers can be found without what the rest depends on.
# Each set's config file looks for the pkg-config modules that its libraries name.
foreach(library ${libraries})
  get_target_property(folder ${library} BRAID_FOLDER)
  list(APPEND folders ${folder})
  set(group fuzzing)
  if(folder STREQUAL solvers)
    set(group solvers)
  endif()
  install(TARGETS ${library} EXPORT ${group} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

  get_target_property(links ${library} INTERFACE_LINK_LIBRARIES)
  string(REGEX MATCHALL "PkgConfig::[A-Za-z0-9_]+" links "${links}")
  foreach(link ${links})
    string(REPLACE PkgConfig:: "" prefix ${link})
    list(APPEND ${group}_modules "  braid_find_module(${prefix} ${${prefix}_MODULE_NAME})\n")
  endforeach()
endforeach()
install(TARGETS braid_all EXPORT fuzzing)
foreach(group solvers fuzzing)
  list(REMOVE_DUPLICATES ${group}_modules)
  list(JOIN ${group}_modules "" ${group}_modules)
  install(EXPORT ${group} NAMESPACE braid:: FILE braid-${group}.cmake DESTINATION ${package_dir})
endforeach()

list(REMOVE_DUPLICATES folders)
list(REMOVE_ITEM folders emulator)
install(DIRECTORY emulator/protocol DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/braid/emulator
        FILES_MATCHING PATTERN *.hpp)
install(DIRECTORY ${folders} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/braid
        FILES_MATCHING PATTERN *.hpp PATTERN *.h
        REGEX "/(completion|demo|examples|grammars)$" EXCLUDE)

file(RELATIVE_PATH bin_from_package ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/braid
     ${CMAKE_INSTALL_FULL_BINDIR})
configure_file(cmake/package/braid-config.cmake.in package/braid-config.cmake @ONLY)
write_basic_package_version_file(package/braid-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/braid-config.cmake
              ${PROJECT_BINARY_DIR}/package/braid-config-version.cmake
              cmake/package/EmulatorFolder.cmake DESTINATION ${package_dir})

# Debian's zsh has a folder of its own for what packages install.
install(CODE [[
  set(zsh_folder site-functions)
  if(CMAKE_INSTALL_PREFIX STREQUAL /usr AND EXISTS /etc/debian_version)
    set(zsh_folder vendor-completions)
  endif()]])
foreach(program ${programs})
  foreach(script bash:bash-completion/completions/${program} zsh:zsh/\${zsh_folder}/_${program}
                 fish:fish/vendor_completions.d/${program}.fish)
    string(REGEX MATCH "(.+):(.+)/(.+)" _ ${script})
    set(file ${PROJECT_BINARY_DIR}/completion/${CMAKE_MATCH_3})
    set(destination ${CMAKE_INSTALL_DATADIR}/${CMAKE_MATCH_2})
    configure_file(framework/command_line/completion/${CMAKE_MATCH_1}.in ${file} @ONLY)
    install(FILES ${file} DESTINATION ${destination})
  endforeach()
endforeach()

include(cmake/Deb.cmake)
