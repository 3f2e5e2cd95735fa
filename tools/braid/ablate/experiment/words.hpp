// Command lines as an experiment file holds them: words, with {placeholders}.
#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace braid::ablate {

using Words = std::vector<std::string>;
using Line = std::uint32_t;

// Something wrong in the experiment file. The message gives the cause and the fix.
struct ExperimentError : std::runtime_error {
  ExperimentError(Line where, const std::string& message)
      : std::runtime_error(message), line(where) {}

  Line line;
};

struct Word {
  std::string text;
  Line line = 0;
};

[[nodiscard]] Words texts_of(const std::vector<Word>& words);

// Splits a line as a shell does, with quotes and backslashes, but expands nothing. Throws
// ExperimentError.
[[nodiscard]] std::vector<Word> split_words(const Word& line);

// Joins words into a line that split_words would read back.
[[nodiscard]] std::string join_words(const Words& words);

using Placeholders = std::map<std::string, Words>;

// Replaces each {name} that has a value, and leaves the others. One that is a whole word becomes
// all the words of its value. ${name} is a shell's, and {{name}} stays for `expand`.
[[nodiscard]] std::vector<Word> substitute(const std::vector<Word>& words,
                                           const Placeholders& values);
[[nodiscard]] Word substitute(const Word& word, const Placeholders& values);

// As `substitute`, but {{name}} becomes {name}, and a name without a value is an ExperimentError.
[[nodiscard]] Words expand(const std::vector<Word>& words, const Placeholders& values);

[[nodiscard]] bool mentions(const Word& word, std::string_view placeholder);

// "did you mean 'trials'?", or failing that "the choices are ...".
[[nodiscard]] std::string suggestion(std::string_view wrong, const Words& choices);

}  // namespace braid::ablate
