// What each fuzzer of a campaign has recorded about itself. Its files are only read. A file that is
// missing, damaged or being written yields as much as can be read.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <braid/base/bytes.hpp>

#include "support/stored_campaign.hpp"

namespace braid::report {

// A row of plot_data.
struct Moment {
  double seconds = 0;
  double execs_per_second = 0;
  double edges = 0;
};

struct Counter {
  std::string part;
  std::string name;
  double value = 0;
};

struct Instance {
  std::filesystem::path folder;
  std::string name;
  std::string fuzzer{};  // As it calls itself.
  bool running = false;
  double seconds = 0;
  double execs = 0;
  double edges = 0;
  std::vector<Moment> history{};
  std::vector<Counter> counters{};  // None unless it is built with Braid.

  // Empty if it cannot be read.
  [[nodiscard]] Bytes contents_of(std::string_view file) const;
};

[[nodiscard]] std::vector<Instance> read_instances(const StoredCampaign& campaign);

}  // namespace braid::report
