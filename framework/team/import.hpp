// An input from another instance's queue.
#pragma once

#include <string>

#include <braid/base/bytes.hpp>

namespace braid::detail {

struct Import {
  Bytes input;
  std::string provenance;  // "sync:PEER,src:NUMBER".
  bool is_seed = false;
};

}  // namespace braid::detail
