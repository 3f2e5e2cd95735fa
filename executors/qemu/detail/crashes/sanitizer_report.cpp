#include <braid/executors/qemu/detail/crashes/sanitizer_report.hpp>

#include <charconv>

namespace braid::detail {
namespace {

using namespace binary;

// The index of the first frame that the report prints too, or the number of frames.
std::size_t top_of_printed_stack(std::span<const UnwoundFrame> frames, std::string_view words,
                                 AddressSpace& space) {
  constexpr std::string_view mark = " 0x";
  constexpr CodeLocation longest_instruction = 15;  // A report prints a call's last byte.
  std::size_t top = frames.size();
  for (auto at = words.find(mark); at != std::string_view::npos; at = words.find(mark, at + 1)) {
    if (words.substr(0, at).find_last_not_of("0123456789") != words.rfind('#', at)) continue;
    const std::string_view digits = words.substr(at + mark.size());
    std::uint64_t address = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), address, 16);
    const std::optional<CodePlace> printed = space.find(address);
    for (std::size_t index = 0; printed && index < top; ++index) {
      if (printed->location - frames[index].place.location < longest_instruction) top = index;
    }
  }
  return top;
}

}  // namespace

std::size_t frames_of_report(std::span<const UnwoundFrame> frames, std::string_view last_words,
                             AddressSpace& space) {
  using Role = SanitizerCode::Role;
  const auto entry = std::ranges::find_if(
      frames, [](const UnwoundFrame& frame) { return frame.site->sanitizer != Role::none; });
  const auto named = static_cast<std::size_t>(entry - frames.begin());
  const bool has_headline = last_words.find("Sanitizer: ") != std::string_view::npos ||
                            last_words.find(": runtime error: ") != std::string_view::npos;
  if (!has_headline) {
    const bool reports = std::ranges::any_of(
        frames, [](const UnwoundFrame& frame) { return frame.site->sanitizer == Role::reports; });
    return reports ? named + 1 : 0;
  }
  // A report may start in a nameless part of an interceptor. A sanitizer's function that is further
  // out than that has called the program, and is no part of the report.
  const std::size_t printed = top_of_printed_stack(frames, last_words, space);
  if (named < frames.size() && named <= printed + 1) return named + 1;
  return printed < frames.size() ? printed : 0;
}

}  // namespace braid::detail
