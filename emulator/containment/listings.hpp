// Makes the listing of a real folder agree with the overlay: it leaves out the files that the run
// has removed, and ends with those that the run has made.
#pragma once

#include <map>
#include <string>

#include <braid/emulator/containment/overlay.hpp>

namespace braid::runtime {

class Listings {
 public:
  explicit Listings(const Overlay& overlay) : overlay_(overlay) {}

  Result getdents(const Syscall& call);

 private:
  Result list_new_files(const Syscall& call, const std::string& folder, const std::string& copy);

  const Overlay& overlay_;
  std::map<int, std::string> last_listed_;  // For each descriptor, the last of the new files.
};

}  // namespace braid::runtime
