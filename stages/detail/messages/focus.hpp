// Lets an algorithm for byte strings work on one message of an input (base/messages.hpp). It sees
// that message alone, so it spends no run on the framing, and may resize the message at will.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include <braid/base/bytes.hpp>

namespace braid::messages {

class Focus {
 public:
  // On the whole input, for a target that takes no messages.
  Focus() = default;

  // On one message. An index beyond the end means the last.
  Focus(ByteView stored, std::size_t index, std::size_t max_size);

  [[nodiscard]] bool is_on_message() const { return !sequence_.empty(); }

  // The part of the input that is in focus. `stored` is the input that the constructor was given.
  [[nodiscard]] const Bytes& part_of(const Bytes& stored) const {
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter)
    return is_on_message() ? sequence_[index_] : stored;
  }

  // The input with `part` in that place, cut to fit. It is valid until the next call.
  [[nodiscard]] const Bytes& input_with(const Bytes& part) const;

 private:
  std::vector<Bytes> sequence_;
  std::size_t index_ = 0;
  std::size_t room_ = 0;
  mutable Bytes input_;
};

// On one of the current entry's first few messages, or on all of it if the target takes none.
[[nodiscard]] Focus random_focus(const auto& context) {
  constexpr std::size_t first_messages = 8;
  if (!context.takes_messages()) return {};
  return {context.input(), context.random().below(first_messages), context.max_size()};
}

// The index of the first message that the parent does not have in that place, or else of the last.
[[nodiscard]] std::size_t first_change(ByteView stored, ByteView parent);

// The parent's and the input's version of that message. Both are empty if either has none.
[[nodiscard]] std::pair<ByteView, ByteView> changed_message(ByteView stored, ByteView parent);

// The indices of the messages on which the target may act otherwise than in the parent's run. It
// leaves out empty ones and most repetitions, and is short even for a long conversation.
[[nodiscard]] std::vector<std::size_t> worth_a_visit(ByteView stored, ByteView parent);

// The line breaks at the end of a message. Without them, many servers would not look at it.
[[nodiscard]] ByteView line_ending(ByteView message);

}  // namespace braid::messages
