#include "ablate/experiment/words.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include <braid/base/shell_text.hpp>
#include <braid/base/text.hpp>

namespace braid::ablate {
namespace {

struct Hole {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string name;
  bool escaped = false;
};

std::vector<Hole> holes_in(std::string_view text) {
  const auto in_name = [](unsigned char c) { return isalnum(c) != 0 || c == '_' || c == '-'; };
  std::vector<Hole> holes;
  for (std::size_t open = text.find('{'); open != text.npos; open = text.find('{', open + 1)) {
    std::size_t close = open + 1;
    while (close < text.size() && in_name(static_cast<unsigned char>(text[close]))) ++close;
    const std::string_view before = text.substr(0, open);
    const std::string_view after = text.substr(close);
    if (close == open + 1 || !after.starts_with('}') || before.ends_with('$')) continue;
    holes.push_back({open, close + 1, std::string(text.substr(open + 1, close - open - 1)),
                     before.ends_with('{') && after.starts_with("}}")});
  }
  return holes;
}

enum class Pass : bool { early, last };

Words fill(const Word& word, const Placeholders& values, Pass pass) {
  std::string text;
  std::size_t copied = 0;
  for (const Hole& hole : holes_in(word.text)) {
    const auto value = values.find(hole.name);
    if (pass == Pass::early && (hole.escaped || value == values.end())) continue;
    text += word.text.substr(copied, hole.begin - copied);
    copied = hole.end;
    if (hole.escaped) {
      text += hole.name;
    } else if (value == values.end()) {
      Words known;
      for (const auto& [name, words] : values) known.push_back(name);
      throw ExperimentError(word.line, fmt::format("{{{}}} has no value here; {}", hole.name,
                                                   suggestion(hole.name, known)));
    } else if (hole.end - hole.begin == word.text.size()) {
      return value->second;
    } else {
      text += fmt::to_string(fmt::join(value->second, " "));
    }
  }
  return {text + word.text.substr(copied)};
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const std::size_t replaced = diagonal + (tolower(letter) == tolower(to[column - 1]) ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

Words texts_of(const std::vector<Word>& words) {
  Words texts;
  for (const Word& word : words) texts.push_back(word.text);
  return texts;
}

std::vector<Word> split_words(const Word& line) {
  std::vector<Word> words;
  constexpr char none = '\0';
  char quote = none;
  bool in_word = false;
  for (std::size_t at = 0; at < line.text.size(); ++at) {
    const char next = line.text[at];
    if (quote == none && isspace(static_cast<unsigned char>(next)) != 0) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.push_back({"", line.line});
    const bool escapes = next == '\\' && at + 1 < line.text.size() && quote != '\'' &&
                         (quote == none || line.text[at + 1] == '"' || line.text[at + 1] == '\\');
    if (escapes) {
      words.back().text += line.text[++at];
    } else if (quote != none && next == quote) {
      quote = none;
    } else if (quote == none && (next == '"' || next == '\'')) {
      quote = next;
    } else {
      words.back().text += next;
    }
  }
  if (quote != none) {
    throw ExperimentError(line.line,
                          fmt::format("a {} is never closed; close it, or write the words as a "
                                      "list, such as [\"echo\", \"it's\"]",
                                      quote));
  }
  return words;
}

std::string join_words(const Words& words) {
  Words written;
  for (const std::string& word : words) {
    written.push_back(consists_of(word, "@%+=:,./_-{}") ? word : single_quoted(word));
  }
  return fmt::to_string(fmt::join(written, " "));
}

std::vector<Word> substitute(const std::vector<Word>& words, const Placeholders& values) {
  std::vector<Word> result;
  for (const Word& word : words) {
    for (std::string& text : fill(word, values, Pass::early)) {
      result.push_back({std::move(text), word.line});
    }
  }
  return result;
}

Word substitute(const Word& word, const Placeholders& values) {
  return {fmt::to_string(fmt::join(fill(word, values, Pass::early), " ")), word.line};
}

Words expand(const std::vector<Word>& words, const Placeholders& values) {
  Words result;
  for (const Word& word : words) {
    std::ranges::move(fill(word, values, Pass::last), std::back_inserter(result));
  }
  return result;
}

bool mentions(const Word& word, std::string_view placeholder) {
  return std::ranges::any_of(holes_in(word.text), [&](const Hole& hole) {
    return !hole.escaped && hole.name == placeholder;
  });
}

std::string suggestion(std::string_view wrong, const Words& choices) {
  constexpr std::size_t most_choices = 20;
  const auto distance = [&](const std::string& choice) { return edit_distance(wrong, choice); };
  const auto nearest = std::ranges::min_element(choices, {}, distance);
  if (nearest == choices.end()) return "there are no choices";
  if (distance(*nearest) <= (wrong.size() + 1) / 3 + 1 || choices.size() > most_choices) {
    return fmt::format("did you mean {}?", quoted(*nearest));
  }
  return "the choices are " + printable(fmt::to_string(fmt::join(choices, ", ")));
}

}  // namespace braid::ablate
