// What containment can keep a target from doing.
#pragma once

#include <cstdint>

namespace braid::protocol {

enum class Refusal : std::uint8_t {
  write,
  diverted_write,  // It succeeded, but in the scratch directory.
  network,
  other_process,
  lasting_object,
  disk,
  tasks,
  memory,
  unknown,  // The target has complained of one.
};

inline constexpr unsigned refusal_kinds = 9;

}  // namespace braid::protocol
