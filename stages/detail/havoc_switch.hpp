// `--disable havoc` asks for a campaign without random mutation. Other parts that mutate at random
// follow that switch.
#pragma once

#include <braid/framework/declarations.hpp>

namespace braid::detail {

class HavocSwitch {
 public:
  // It sees a HavocStage that comes before the part.
  void find_in(const Declarations& declarations) { havoc_ = declarations.find("havoc"); }

  [[nodiscard]] bool is_on() const { return havoc_ == nullptr || havoc_->enabled; }

 private:
  const SlotState* havoc_ = nullptr;
};

}  // namespace braid::detail
