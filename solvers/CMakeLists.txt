pkg_check_modules(z3 REQUIRED IMPORTED_TARGET z3)

# These need no Z3. Boost and xxHash are used as headers only.
braid_library(expressions SOURCES expr/*.cpp PUBLIC Boost::headers)

braid_library(solvers SOURCES *.cpp fuzzy/*.cpp fuzzy/*/*.cpp z3/*.cpp
              PUBLIC braid::expressions PkgConfig::z3)

# Honours `#pragma omp simd`, without OpenMP's runtime.
set_source_files_properties(fuzzy/kernels.cpp PROPERTIES COMPILE_OPTIONS -fopenmp-simd)
