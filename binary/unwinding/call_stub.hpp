// What the unwinder relies on in the program that makes the calls of --call.
#pragma once

namespace braid::binary {

// During each call, this word of the stub's frame holds the address of the function. That names the
// function even if it has left no frame, because it ended by jumping into the C library.
inline constexpr unsigned callee_word_of_stub = 16;

}  // namespace braid::binary
