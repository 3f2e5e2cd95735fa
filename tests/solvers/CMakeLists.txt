# This program links no Z3, which shows that the emulator need not.
set(without_z3 path_test.cpp pool_test.cpp rewrite_test.cpp)
braid_test(expressions SOURCES ${without_z3} LIBRARIES braid::expressions)

braid_test(solvers SOURCES *.c *.cpp EXCEPT ${without_z3} LIBRARIES braid::solvers)
