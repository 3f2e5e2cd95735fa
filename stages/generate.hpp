// Runs inputs that a generator makes from nothing:
//
//   ByYield{Generate{Mine{}}, HavocStage{Mutators{...}}}
//
// A campaign that has no seeds starts from such inputs too.
#pragma once

#include <string_view>
#include <utility>

#include <braid/framework/parts.hpp>

namespace braid {

template <class Member>
struct Generate {
  static constexpr std::string_view name = "generate";

  explicit Generate(Member generator) : parts(std::move(generator)) {}

  void run(auto& context) {
    auto& slot = parts.template at<0>();
    while (slot.enabled && context.budget() > 0) {
      context.submit(slot.part.generate(context.random(), context.max_size()));
    }
  }

  Parts<Role::generator, Member> parts;
};

}  // namespace braid
