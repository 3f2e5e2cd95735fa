# The Debian package, which `./dev package` makes.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "The Braid maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "fuzzers for Linux binaries, and a framework for more")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Braid fuzzes Linux programs as shipped, on a patched QEMU. This package has its
programs and emulators, and the C++20 libraries that fuzzers are composed from.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

# dpkg-shlibdeps adds what the programs load to what the headers and libraries need.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libboost-dev, libcapstone-dev, libdw-dev, libelf-dev, libfmt-dev, libnats-dev, \
libpcap0.8-dev, libseccomp-dev, libxxhash-dev, libz3-dev, pkg-config")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, g++, libpython3.11, make | ninja-build")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, nats-server")
include(CPack)

# Unlike CPack's own target, `package`, this builds the optional emulators first.
add_custom_target(deb COMMAND ${CMAKE_CPACK_COMMAND} USES_TERMINAL)
add_dependencies(deb ${emulators} ${libraries} ${programs})
if(TARGET man_pages)
  add_dependencies(deb man_pages)
endif()
