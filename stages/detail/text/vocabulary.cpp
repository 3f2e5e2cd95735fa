#include <braid/stages/detail/text/vocabulary.hpp>

#include <algorithm>

#include <braid/binary/elf/elf_file.hpp>
#include <braid/stages/detail/text/document.hpp>

namespace braid::text {
namespace {

constexpr std::size_t most_names = 1 << 16;
constexpr std::size_t most_phrases = 1 << 14;
constexpr std::size_t longest_name = 32;
constexpr std::size_t longest_phrase = 256;
// A shorter run of printable bytes is mostly part of a table of numbers.
constexpr std::size_t shortest_phrase = 6;
constexpr std::size_t most_bytes_of_a_module = 4 << 20;

bool is_capital(char letter) { return letter >= 'A' && letter <= 'Z'; }

std::string lowered(std::string_view word) {
  std::string lower(word);
  for (char& letter : lower) letter = is_capital(letter) ? static_cast<char>(letter | ' ') : letter;
  return lower;
}

std::string_view any_of(const std::vector<std::string>& list, Random& random) {
  return list.empty() ? std::string_view() : random.pick(list);
}

}  // namespace

void Vocabulary::read(std::span<const Module> modules) {
  for (const Module& module : modules) {
    if (!module.covered || !module.path.starts_with('/') || names_.size() >= most_names) continue;
    const binary::ElfFile file(module.path);
    // Firmware is often stripped of its sections.
    const ByteView constants = file.section(".rodata") ? file.contents_of(".rodata") : file.bytes();
    read(constants.first(std::min(constants.size(), most_bytes_of_a_module)));
  }
  std::ranges::sort(capitals_);
  capitals_.erase(std::ranges::unique(capitals_).begin(), capitals_.end());
}

void Vocabulary::read(ByteView constants) {
  const std::string_view all = braid::text_of(constants);
  std::size_t begin = 0;
  for (std::size_t at = 0; at < all.size(); ++at) {
    if (all[at] >= ' ' && all[at] <= '~') continue;
    if (all[at] == 0 && at - begin > 1 && at - begin <= longest_phrase)
      add(all.substr(begin, at - begin));
    begin = at + 1;
  }
}

void Vocabulary::add(std::string_view constant) {
  const Document document{std::string(constant)};
  if (document.size() == 0) return;
  // A name may have a sigil, as a directive does.
  const std::size_t last = document.size() - 1;
  if (last <= 1 && document[last].kind == Kind::word && document[last].begin <= 1) {
    const std::string_view name = document.text_at(last);
    if (name.size() > 1 && name.size() <= longest_name &&
        positions_.try_emplace(lowered(name), names_.size()).second) {
      names_.emplace_back(name);
    }
  } else if (constant.size() >= shortest_phrase && phrases_.size() < most_phrases) {
    phrases_.emplace_back(constant);
    for (std::size_t position = 0; position <= last; ++position) {
      const std::string_view word = document.text_at(position);
      if (word.size() > 1 && std::ranges::all_of(word, is_capital)) capitals_.emplace_back(word);
    }
  }
}

std::string_view Vocabulary::word_near(std::string_view word, Random& random) const {
  const auto known = positions_.find(lowered(word));
  if (known == positions_.end()) return any_word(random);
  const std::size_t reach = 4U << random.below(6);
  return names_[random.between(known->second - std::min(known->second, reach),
                               std::min(known->second + reach, names_.size() - 1))];
}

std::string_view Vocabulary::any_word(Random& random) const {
  return any_of(!capitals_.empty() && random.one_in(4) ? capitals_ : names_, random);
}

std::string_view Vocabulary::any_phrase(Random& random) const { return any_of(phrases_, random); }

}  // namespace braid::text
