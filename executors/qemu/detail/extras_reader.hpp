// Copies a run's output, and its features beyond edges, out of shared memory.
#pragma once

#include <array>
#include <string>
#include <vector>

#include <braid/base/records/coverage.hpp>
#include <braid/emulator/protocol/protocol.hpp>
#include <braid/observers/output.hpp>

namespace braid::detail {

// Each result is valid until the next of its kind.
class ExtrasReader {
 public:
  [[nodiscard]] Coverage features(const protocol::Extras& extras, std::size_t domain);
  void output(const protocol::Extras& extras, std::string_view input_path,
              OutputObserver& observer);

 private:
  std::array<std::vector<EdgeHit>, emulated_domain_names.size()> features_;
  std::string output_;
  std::string errors_;
};

}  // namespace braid::detail
