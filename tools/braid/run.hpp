// `braid run`: runs inputs through the executor that the fuzzers use, with coverage on.
#pragma once

#include <braid/framework/bytes.hpp>
#include <braid/framework/input_files.hpp>

namespace braid {

// Throws UsageError if it cannot be read, or is too large.
[[nodiscard]] Bytes read_input(const InputFile& file, std::uint64_t max_len);

int braid_run(int argc, const char* const* argv);

}  // namespace braid
