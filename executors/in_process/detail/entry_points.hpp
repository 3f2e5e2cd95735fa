// Calls what a harness defines, under libFuzzer's names.
#pragma once

#include <braid/framework/bytes.hpp>

namespace braid::detail::harness {

void initialise(int argc, char** argv);

// On a copy of just that size, so that a sanitizer sees any access beyond it.
int test_one(ByteView input);

}  // namespace braid::detail::harness
