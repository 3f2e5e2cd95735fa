// An input from another instance's queue.
#pragma once

#include <string>

#include <braid/base/bytes.hpp>

namespace braid::framework {

struct Import {
  Bytes input;
  std::string provenance;  // "sync:PEER,src:NUMBER".
  bool is_seed = false;
};

}  // namespace braid::framework

namespace braid::detail {
using namespace framework;  // Until every caller has moved.
}
