#include <algorithm>
#include <unordered_set>

#include <braid/observers/call_text.hpp>
#include <braid/stages/detail/numbers/number_patches.hpp>
#include <braid/stages/detail/operands/pair_index.hpp>
#include <braid/stages/detail/operands/patch.hpp>

namespace braid::operands {
namespace {

using CallOperand = CallOperands::Operand;

// An operand that matches equally well in more places than this is a common value.
constexpr std::size_t max_places = 4;
constexpr std::size_t shortest_match = 2;

struct Places {
  std::vector<std::size_t> offsets;
  std::size_t matched = 0;  // How many bytes of the operand are at each.
};

// Finds the longest prefix of the operand in the input, as the target may have copied only a word.
Places places_of(ByteView operand, ByteView input, const PairIndex& index) {
  Places best;
  if (operand.size() < shortest_match) return best;
  for (const std::size_t offset : index.offsets(operand[0], operand[1])) {
    const auto matched = static_cast<std::size_t>(
        std::ranges::mismatch(operand, input.subspan(offset)).in1 - operand.begin());
    if (matched > best.matched) best = {{}, matched};
    if (matched == best.matched) best.offsets.push_back(offset);
    if (best.matched == operand.size() && best.offsets.size() > max_places) break;
  }
  return best.offsets.size() > max_places ? Places{} : best;
}

// The log does not say which function was called, so this patches as both string and memory block.
void add_patches(std::vector<Patch>& patches, std::size_t offset, std::size_t matched,
                 const CallOperand& given, const CallOperand& wanted, std::uint64_t length) {
  const auto overwrite = [&](ByteView bytes, bool is_token) {
    patches.push_back({offset, bytes.size(), {bytes.begin(), bytes.end()}, is_token});
  };
  const ByteView memory = bytes_in(wanted);
  const ByteView text = text_in(wanted);
  // Whole words first, so that the corpus keeps them and not their abbreviations.
  if (!text.empty()) {
    const bool is_keyword = wanted.constant && text.size() >= shortest_match;
    overwrite(text, is_keyword);
    if (text.size() < memory.size()) overwrite(memory.first(text.size() + 1), is_keyword);
    // The operand is a word that was cut out of a line, so the text after it must be kept.
    if (matched < bytes_in(given).size() && given.bytes[matched] == 0) {
      patches.push_back({offset, matched, {text.begin(), text.end()}, is_keyword});
    }
  }
  if (length >= shortest_match && length <= memory.size()) {
    overwrite(memory.first(length), wanted.constant && length > text.size());
  } else if (text.empty() && wanted.constant) {
    overwrite(memory, false);
  }
}

// Patches in text that matches a format of scanf or its relatives. The log does not show a stream's
// position, so without a matching operand the text goes at the start of the input.
void add_format_patches(std::vector<Patch>& patches, const Places& places,
                        const CallOperand& format) {
  const auto text = format.constant ? instance_of_format(text_of(text_in(format))) : std::nullopt;
  if (!text) return;
  for (const std::size_t offset : places.offsets) {
    patches.push_back({offset, text->size(), *text, true});
  }
  if (places.offsets.empty()) patches.push_back({0, text->size(), *text});
}

}  // namespace

std::vector<Proposal> call_patches(ByteView input, std::span<const CallOperands> calls) {
  if (input.empty() || calls.empty()) return {};
  const PairIndex index(input, input.subspan(1));
  std::vector<Proposal> proposals;
  std::unordered_set<std::uint64_t> seen;
  for (const CallOperands& call : calls) {
    for (const auto& [given, wanted] :
         {std::pair(&call.left, &call.right), std::pair(&call.right, &call.left)}) {
      const std::uint64_t pair =
          mix(content_hash(bytes_in(*given)), content_hash(bytes_in(*wanted)));
      if (given->constant || !seen.insert(mix(call.site, pair)).second) continue;
      const Places places = places_of(bytes_in(*given), input, index);
      std::vector<Patch> patches;
      for (const std::size_t offset : places.offsets) {
        add_patches(patches, offset, places.matched, *given, *wanted, call.third_argument);
      }
      add_format_patches(patches, places, *wanted);
      if (patches.empty()) continue;
      // The goal hashes the patch, since operand bytes past the call's length may vary by process.
      const Goal goal{call.site, content_hash(patches.front().bytes)};
      proposals.push_back({goal, std::move(patches)});
    }
  }
  return proposals;
}

}  // namespace braid::operands
