// Lets a part follow another's switch. `--disable havoc` asks for a campaign without random
// mutation, for example, whichever part would do it.
#pragma once

#include <string_view>

#include <braid/framework/declarations.hpp>

namespace braid::detail {

class SwitchOf {
 public:
  explicit SwitchOf(std::string_view name) : name_(name) {}

  // It sees only a part that comes earlier.
  void find_in(const Declarations& declarations) { other_ = declarations.find(name_); }

  [[nodiscard]] bool is_on() const { return other_ == nullptr || other_->enabled; }

 private:
  std::string_view name_;
  const SlotState* other_ = nullptr;
};

}  // namespace braid::detail
