braid_test(shell SOURCES shell_test.cpp NEEDS braid eclipser fuzzolic fuzzy-sat)

# The rest link Braid's libraries as a user would, which is without sanitizers.
if(BRAID_SANITIZE)
  return()
endif()

add_library(install_test_user OBJECT EXCLUDE_FROM_ALL out_of_reach.cpp user.cpp)
target_link_libraries(install_test_user PRIVATE braid_test_support)
target_compile_options(install_test_user PRIVATE -O1)
target_compile_definitions(install_test_user PRIVATE BRAID_CACHE="${BRAID_CACHE}"
                                                     BRAID_QEMU_SOURCE="${BRAID_QEMU_SOURCE}")
braid_warnings(install_test_user)

get_property(programs GLOBAL PROPERTY braid_programs)
get_target_property(libraries braid_all INTERFACE_LINK_LIBRARIES)
braid_test(install SOURCES install_test.cpp released_test.cpp LIBRARIES install_test_user
           NEEDS ${programs} ${libraries} braid_harness_main man_pages)
braid_test(fetch SOURCES fetch_test.cpp LIBRARIES install_test_user NEEDS ${libraries})
