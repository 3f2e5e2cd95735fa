// Fuzzes a language that has no grammar at hand. It keeps of each text what its new edges need, and
// recombines those fragments with each other and with the words among the program's constants.
#pragma once

#include <string_view>

#include <braid/base/messages.hpp>
#include <braid/framework/context.hpp>
#include <braid/observers/edges.hpp>
#include <braid/stages/detail/switch_of.hpp>
#include <braid/stages/detail/text/recombiner.hpp>

namespace braid {

class RecombineText {
 public:
  static constexpr std::string_view name = "text";
  static constexpr bool chooses_entries = true;
  using Input = Bytes;
  using Observers = Types<EdgeObserver>;
  using Shared = Types<Tokens>;

  void declare(Declarations& declarations) {
    havoc_.find_in(declarations);
    declarations.add_part(Role::technique, "vocabulary", uses_vocabulary_);
    declarations.counter("mutants", mutants_);
    declarations.counter("accepted", accepted_);
  }
  [[nodiscard]] bool applies(const Settings& /*settings*/) const { return havoc_.is_on(); }

  void run(auto& context) {
    const Work end = context.progress().cost + context.budget() * context.entry().cost();
    // Attempts are counted too, since a mutant that is too long costs nothing.
    for (std::uint64_t left = context.budget(); left > 0 && context.progress().cost < end; --left) {
      const Work before = context.progress().cost;
      const bool borrows = fragments_.empty() || share_of_borrowing * on_entries_ < on_mutants_;
      if (fragments_.has_finds()) {
        reduce_find(context);
        (is_borrowing_ ? on_entries_ : on_mutants_) += context.progress().cost - before;
        continue;
      }
      is_borrowing_ = borrows && next_ < context.corpus().size();
      if (is_borrowing_) {
        borrow(next_++, context);
        on_entries_ += context.progress().cost - before;
      } else if (!fragments_.empty()) {
        mutate(fragments_.neglected(context.random()), context);
        on_mutants_ += context.progress().cost - before;
      } else {
        return;
      }
    }
  }

 private:
  static constexpr std::size_t longest_text = 16 << 10;
  static constexpr int mutants_per_visit = 16;
  // Other stages can fill the queue faster than its entries can be reduced.
  static constexpr Work share_of_borrowing = 4;

  void borrow(EntryId id, auto& context) {
    const EntryInfo entry = context.corpus().infos()[id];
    const Bytes input = context.corpus().input(id);
    if (entry.transient() || input.size() > longest_text || !text::is_text(input) ||
        (context.takes_messages() && messages::is_framed(input))) {
      return;
    }
    if constexpr (requires { context.modules(); }) {
      if (!std::exchange(has_vocabulary_, true) && uses_vocabulary_.enabled)
        vocabulary_.read(context.modules());
    }
    const auto run = context.evaluate(input);
    const ByteView parent = entry.parent ? context.corpus().input(*entry.parent) : ByteView{};
    fragments_.consider(text_of(input), text_of(parent), run, run.coverage());
  }

  void mutate(text::Fragment& fragment, auto& context) {
    const Work before = context.progress().cost;
    const text::Sources sources{fragments_, vocabulary_, shared<Tokens>(context), context.random()};
    for (int left = mutants_per_visit; left > 0; --left) {
      const std::string mutant = text::recombined(fragment, sources);
      if (mutant.size() > std::min(longest_text, context.max_size())) continue;
      context.submit(bytes_of(mutant), [this, &fragment, mutant](const auto& run) {
        ++mutants_;
        accepted_ += run.outcome == Outcome::exit && run.code == 0;
        fragments_.consider(mutant, fragment.document.text(), run, run.coverage());
      });
    }
    context.flush();
    fragment.spent += context.progress().cost - before;
  }

  void reduce_find(auto& context) {
    fragments_.reduce_find([&](const std::string& text) {
      const auto run = context.evaluate(bytes_of(text));
      return std::pair<Execution, Coverage>(run, run.coverage());
    });
  }

  detail::SwitchOf havoc_{"havoc"};
  SlotState uses_vocabulary_;
  text::Fragments fragments_;
  text::Vocabulary vocabulary_;
  bool has_vocabulary_ = false;
  bool is_borrowing_ = false;
  Work on_entries_ = 0;
  Work on_mutants_ = 0;
  EntryId next_ = 0;
  std::uint64_t mutants_ = 0;
  std::uint64_t accepted_ = 0;
};

}  // namespace braid
