// Looks ahead to see what becomes of the flags.
#pragma once

#include <braid/emulator/native/code_space.hpp>

namespace braid::runtime::native {

// False if every path from `pc` overwrites the flags before it reads any. It ignores the carry
// flag, which counting keeps.
[[nodiscard]] bool flags_may_be_live(CodeSpace& space, Module& module, Address pc);

// Whether a condition may be tested, from `pc` on, before the flags are set again. Like a compiler,
// it takes them to end at a call or a return.
[[nodiscard]] bool flags_may_be_tested(CodeSpace& space, Module& module, Address pc);

}  // namespace braid::runtime::native
