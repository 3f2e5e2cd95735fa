braid_test(emulator_units SOURCES *.cpp LIBRARIES braid_qemu_runtime)
# fake_bridge.cpp defines only what these tests reach. A call of anything else crashes the test.
target_link_options(emulator_units_test PRIVATE -no-pie
                    LINKER:--unresolved-symbols=ignore-in-object-files)
