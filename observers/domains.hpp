// The domains of features that the emulator supplies (base/records/domain.hpp). `NewFeatures` keeps
// what they find, and --coverage chooses among them.
#pragma once

#include <string_view>

#include <braid/base/records/coverage.hpp>
#include <braid/base/records/domain.hpp>

namespace braid {

template <EmulatedDomain Domain>
struct DomainObserver {
  static constexpr auto index = static_cast<std::size_t>(Domain);
  static constexpr std::string_view name = emulated_domain_names[index];

  [[nodiscard]] Coverage features() const { return hits; }

  bool is_default = true;  // If false, it is on only when --coverage names it.
  Coverage hits{};
};

using ContextObserver = DomainObserver<EmulatedDomain::context>;
using NgramObserver = DomainObserver<EmulatedDomain::ngram>;
using ValueObserver = DomainObserver<EmulatedDomain::values>;

}  // namespace braid
