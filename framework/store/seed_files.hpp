// Where a campaign's first inputs come from.
#pragma once

#include <braid/base/bytes.hpp>
#include <braid/framework/settings.hpp>
#include <braid/framework/store/input_files.hpp>

namespace braid::framework {

// As list_input_files, but of the output of a fuzzer, Braid's or AFL++'s, it takes only the queues.
[[nodiscard]] std::vector<InputFile> list_seed_files(const std::filesystem::path& source);

// With zeros, up to the least length that the user has asked for.
[[nodiscard]] Bytes padded(Bytes seed, const Settings& settings);

// For a campaign that is given none.
[[nodiscard]] Bytes default_seed(const Settings& settings);

// What to try when every seed is a finding. Parts of the seed come first, since they have its
// format.
[[nodiscard]] std::vector<Bytes> substitutes_for(const Bytes& seed, const Settings& settings);

}  // namespace braid::framework

namespace braid::detail {
using namespace framework;  // Until every caller has moved.
}
