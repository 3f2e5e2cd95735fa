// The domains of features that the emulator can supply besides edges.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <string_view>

namespace braid {

enum class EmulatedDomain : std::uint8_t {
  context,  // An edge, together with the calls that have led to its function.
  ngram,    // An edge, together with the three edges before it.
  values,   // A comparison, together with how near its operands came.
};

inline constexpr std::array<std::string_view, 3> emulated_domain_names = {"context", "ngram",
                                                                          "values"};
using EmulatedDomains = std::bitset<emulated_domain_names.size()>;

// Features are hashed into so many places in each domain.
inline constexpr unsigned domain_bits = 18;

}  // namespace braid
