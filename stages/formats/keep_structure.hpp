// Mutates a binary format without breaking it. It learns the entry's size and offset fields, nested
// ones too, and keeps them right while it grows, shrinks and exchanges what they describe.
#pragma once

#include <string_view>

#include <braid/framework/context.hpp>
#include <braid/observers/edges.hpp>
#include <braid/stages/detail/messages/focus.hpp>
#include <braid/stages/detail/structure/chunk_mutator.hpp>
#include <braid/stages/detail/structure/inference.hpp>
#include <braid/stages/detail/switch_of.hpp>
#include <braid/stages/detail/text/document.hpp>

namespace braid {

class KeepStructure {
 public:
  static constexpr std::string_view name = "structure";
  using Input = Bytes;
  using Observers = Types<EdgeObserver>;
  using Shared = Types<Tokens>;

  void declare(Declarations& declarations) {
    havoc_.find_in(declarations);
    declarations.counter("mutants", mutants_);
  }
  [[nodiscard]] bool applies(const Settings& /*settings*/) const { return havoc_.is_on(); }

  void run(auto& context) {
    Random& random = context.random();
    const messages::Focus focus = messages::random_focus(context);
    const Bytes& input = focus.part_of(context.input());
    if (text::is_text(input)) return;

    const structure::Layout layout = inference_.layout_of(
        input, context.budget() / 2, context.max_size(),
        [&](const Bytes& trial) { return context.evaluate(focus.input_with(trial)).coverage(); });
    if (layout.fields.empty()) return;
    mutator_.collect(layout, random);
    for (std::uint64_t left = context.budget(); left > 0; --left, ++mutants_) {
      structure::Layout mutant =
          mutator_.mutant_of(layout, context.max_size(), shared<Tokens>(context), random);
      Bytes whole = focus.input_with(mutant.bytes);
      context.submit(std::move(whole), [this, mutant = std::move(mutant)](const auto& run) {
        if (run.added) inference_.remember(mutant);
      });
    }
  }

 private:
  detail::SwitchOf havoc_{"havoc"};
  structure::Inference inference_;
  structure::ChunkMutator mutator_;
  std::uint64_t mutants_ = 0;
};

}  // namespace braid
