// How the functions of this folder run the target. They make many inputs at a time, because a batch
// costs far less than as many single runs.
#pragma once

#include <functional>
#include <vector>

#include <braid/base/bytes.hpp>
#include <braid/base/records/coverage.hpp>

namespace braid::hot_bytes {

struct Result {
  std::size_t position = 0;  // Of the input in its batch.
  Coverage coverage;
  // It was kept for a new edge. A crash does not count: every value of a byte in a smashed return
  // address crashes in a new way.
  bool is_find = false;
};

using Listener = std::function<void(const Result&)>;
using Runner = std::function<void(const std::vector<Bytes>& batch, const Listener& listener)>;

}  // namespace braid::hot_bytes
