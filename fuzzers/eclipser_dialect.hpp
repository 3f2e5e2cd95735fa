// The flags of Eclipser 1 and 2, so that their command lines work with `eclipser`.
#pragma once

#include <vector>

#include <braid/framework/dialect.hpp>

namespace braid {

// The command line without the first version's leading `fuzz`, and with `--maxarglen 8 4` as two
// flags.
[[nodiscard]] std::vector<const char*> eclipser_words(int argc, const char* const* argv);

[[nodiscard]] Dialect eclipser_dialect();

}  // namespace braid
