// The words and phrases among a program's constants. A program keeps related names together, such
// as the functions of one library, so a word's neighbours are the likeliest to fit in its place.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <braid/base/bytes.hpp>
#include <braid/base/random.hpp>
#include <braid/base/records/module.hpp>

namespace braid::text {

class Vocabulary {
 public:
  // Reads the constants of those that are covered.
  void read(std::span<const Module> modules);
  void read(ByteView constants);

  // These are empty if there is none. The first falls back on any word.
  [[nodiscard]] std::string_view word_near(std::string_view word, Random& random) const;
  [[nodiscard]] std::string_view any_word(Random& random) const;
  [[nodiscard]] std::string_view any_phrase(Random& random) const;

 private:
  void add(std::string_view constant);

  std::vector<std::string> names_;  // Constants of one word, in the program's order.
  std::vector<std::string> phrases_;
  std::vector<std::string>
      capitals_;  // Words in capitals within phrases, which tend to be keywords.
  std::unordered_map<std::string, std::size_t> positions_;  // Of names, in lower case.
};

}  // namespace braid::text
