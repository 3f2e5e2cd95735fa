// Decides, once the command line has been read, which parts and domains a campaign uses.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <braid/framework/features.hpp>
#include <braid/framework/loop/oracles.hpp>
#include <braid/framework/loop/part_tree.hpp>
#include <braid/framework/observation.hpp>

namespace braid::framework::loop {

// Switches each observer of features on or off, and returns the names of the domains that are on.
std::vector<std::string> select_domains(auto& observers, const std::vector<std::string>& chosen) {
  std::vector<std::string> offered;
  std::vector<std::string> usual;
  observers.for_each([&]<class Observer>(Slot<Observer>& slot) {
    if constexpr (FeatureObserver<Observer> || CoverageObserver<Observer>) {
      bool is_default = true;
      if constexpr (requires { slot.part.is_default; }) is_default = slot.part.is_default;
      if (slot.enabled) offered.push_back(slot.name);
      if (slot.enabled && is_default) usual.push_back(slot.name);
    }
  });
  std::vector<std::string> domains = domains_in_use(chosen, offered, usual);
  observers.for_each([&]<class Observer>(Slot<Observer>& slot) {
    if constexpr (FeatureObserver<Observer>)
      slot.enabled = std::ranges::count(domains, slot.name) > 0;
  });
  return domains;
}

void select_parts(auto& state) {
  Settings& settings = state.campaign.config.settings;
  auto& observers = state.fuzzer.executor.parts;
  settings.domains = select_domains(observers, settings.target.coverage);

  // `Report` may still ask for a new edge, if edges keep no input.
  prune_tree(state.fuzzer.keep, [&]<class Part>(Part& /*part*/) {
    if constexpr (requires { Part::domain; })
      return std::ranges::count(settings.domains, Part::domain) > 0;
    return true;
  });
  const auto applies = [&](auto& part) {
    if constexpr (requires { part.applies(settings); }) return part.applies(settings);
    return true;
  };
  state.each_root([&](auto& root) {
    prune_tree(root, applies);
    applies(root);
  });
  prune_tree(state.fuzzer.report, [](auto& part) { return !has_lost_its_oracles(part); });
  state.each_root([&](auto& root) {
    walk(root, [&]<class Part>(Part& /*part*/) {
      state.has_requests |= !mp::mp_empty<OrNothing<RequestsOf>::fn<Part>>::value;
      state.has_domains |= FeatureObserver<Part>;
    });
  });
}

}  // namespace braid::framework::loop
