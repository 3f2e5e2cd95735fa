// Marks that tell CTest how to schedule a case, as in `TEST_CASE("name" * slow() * two_cores())`.
#pragma once

#include <doctest/doctest.h>

namespace braid::test {

// The case takes over ten seconds on an idle machine. It starts first, and has a longer time-out.
inline doctest::test_suite slow() { return {"slow"}; }

// The case keeps two processes busy at once, so CTest counts it as two jobs.
inline doctest::description two_cores() { return {"two_cores"}; }

}  // namespace braid::test
