// A directory for the seeds and the results of a campaign on a native target.
#pragma once

#include <set>

#include <nlohmann/json.hpp>

#include "support/targets.hpp"

namespace braid::test {

// The first four bytes of inputs, which tell targets/behaviours.c what to do.
using Orders = std::multiset<std::string>;

struct NativeCampaign {
  // Their names keep them in this order.
  std::string seeds(const Words& inputs) const {
    std::filesystem::remove_all(dir / "seeds");
    char name = 'a';
    for (const std::string& input : inputs) dir.write(std::string("seeds/") + name++, input);
    return dir / "seeds";
  }

  [[nodiscard]] Words contents_in(const std::string& folder) const {
    Words all;
    for (const auto& file : files_in(results + "/" + folder)) all.push_back(contents_of(file));
    return all;
  }

  [[nodiscard]] Orders orders_in(const std::string& folder) const {
    Orders orders;
    for (const std::string& input : contents_in(folder)) orders.insert(input.substr(0, 4));
    return orders;
  }

  [[nodiscard]] nlohmann::json stats() const {
    return nlohmann::json::parse(contents_of(results + "/stats.json"));
  }

  TempDir dir;
  std::string results = dir / "out/default";
};

}  // namespace braid::test
