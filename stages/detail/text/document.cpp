#include <braid/stages/detail/text/document.hpp>

#include <algorithm>

#include <braid/stages/detail/numbers/numerals.hpp>

namespace braid::text {
namespace {

constexpr std::string_view openings = "([{";
constexpr std::string_view closings = ")]}";

bool is_one_of(char letter, std::string_view set) { return set.find(letter) != set.npos; }
bool is_in_word(char letter) {
  const auto byte = static_cast<std::uint8_t>(letter);
  const int lower = byte | ' ';
  return (lower >= 'a' && lower <= 'z') || byte >= 0x80 || operands::is_digit(byte) || byte == '_';
}

// The size of the quoted string that `rest` starts with, or 0 if its line does not close it.
std::size_t string_size(std::string_view rest) {
  for (std::size_t at = 1; at < rest.size() && rest[at] != '\n'; at += rest[at] == '\\' ? 2U : 1U) {
    if (rest[at] == rest[0]) return at + 1;
  }
  return 0;
}

std::pair<Kind, std::size_t> lexeme_in(std::string_view rest) {
  const auto size_while = [&](auto&& belongs) {
    return static_cast<std::size_t>(std::ranges::find_if_not(rest, belongs) - rest.begin());
  };
  const auto is_operator = [](char each) { return is_one_of(each, "=<>!~&|+-*/.:"); };
  const char first = rest[0];
  if (operands::is_digit(static_cast<std::uint8_t>(first)))
    return {Kind::number, size_while([](char each) { return is_in_word(each) || each == '.'; })};
  if (is_in_word(first)) return {Kind::word, size_while(is_in_word)};
  if (const std::size_t size = is_one_of(first, "\"'`") ? string_size(rest) : 0)
    return {Kind::string, size};
  if (first == ',') return {Kind::comma, 1};
  if (first == ';' || first == '\n') return {Kind::ending, 1};
  return {Kind::symbol, is_operator(first) ? size_while(is_operator) : 1};
}

}  // namespace

bool is_text(ByteView bytes) {
  const auto is_control = [](std::uint8_t byte) {
    return (byte < ' ' && (byte < '\t' || byte > '\r')) || byte == 0x7f || byte > 0xf4;
  };
  return 32 * std::ranges::count_if(bytes, is_control) < std::ssize(bytes);
}

Document::Document(std::string text) : text_(std::move(text)) {
  for (std::size_t at = 0; (at = text_.find_first_not_of(" \t\r", at)) != text_.npos;) {
    const auto [kind, size] = lexeme_in(std::string_view(text_).substr(at));
    lexemes_.push_back({static_cast<std::uint32_t>(at), static_cast<std::uint32_t>(at + size), kind,
                        static_cast<std::uint32_t>(lexemes_.size())});
    at += size;
  }
  pair_brackets();
}

void Document::pair_brackets() {
  std::vector<std::uint32_t> open;
  for (Lexeme& lexeme : lexemes_) {
    const char letter = text_[lexeme.begin];
    if (is_one_of(letter, openings)) open.push_back(lexeme.partner);
    if (open.empty() || !is_one_of(letter, closings)) continue;
    Lexeme& opening = lexemes_[open.back()];
    if (openings.find(text_[opening.begin]) != closings.find(letter)) continue;
    opening.kind = Kind::opening;
    lexeme.kind = Kind::closing;
    std::swap(opening.partner, lexeme.partner);
    open.pop_back();
  }
}

std::string_view Document::text_of(Piece piece) const {
  if (piece.empty()) return {};
  const std::size_t begin = lexemes_[piece.first].begin;
  return std::string_view(text_).substr(begin, lexemes_[piece.last - 1].end - begin);
}

std::size_t Document::position_at(std::size_t offset) const {
  const auto found = std::ranges::upper_bound(lexemes_, offset, {}, &Lexeme::end);
  return std::min(static_cast<std::size_t>(found - lexemes_.begin()), size() - 1);
}

Piece Document::run_from(std::size_t position, std::size_t count) const {
  std::size_t last = position;
  for (; count > 0 && last < size() && lexemes_[last].kind != Kind::closing; --count)
    last = lexemes_[last].partner + 1;
  return {position, last};
}

Piece Document::operand_at(std::size_t position) const {
  Piece piece = run_from(std::min<std::size_t>(position, lexemes_[position].partner), 1);
  while (piece.last < size() && lexemes_[piece.last].begin == lexemes_[piece.last - 1].end) {
    const bool is_member = text_at(piece.last) == "." && piece.last + 1 < size() &&
                           lexemes_[piece.last + 1].kind == Kind::word;
    if (!is_member && lexemes_[piece.last].kind != Kind::opening) break;
    piece.last = run_from(piece.last, is_member ? 2 : 1).last;
  }
  return piece;
}

Piece Document::between(std::size_t position, bool stops_at_commas) const {
  const auto stops = [&](std::size_t at, Kind bracket) {
    const Kind kind = lexemes_[at].kind;
    return kind == bracket || kind == Kind::ending || (kind == Kind::comma && stops_at_commas);
  };
  Piece piece;
  piece.first = piece.last = std::min<std::size_t>(position, lexemes_[position].partner);
  while (piece.first > 0 && !stops(piece.first - 1, Kind::opening))
    piece.first = lexemes_[piece.first - 1].partner;
  while (piece.last < size() && !stops(piece.last, Kind::closing))
    piece.last = lexemes_[piece.last].partner + 1;
  return piece;
}

Piece Document::item_around(std::size_t position) const { return between(position, true); }

std::size_t Document::indentation_of(std::size_t position) const {
  const bool starts_line = position > 0 && text_at(position - 1) == "\n";
  return starts_line ? lexemes_[position].begin - lexemes_[position - 1].end : 0;
}

Piece Document::statement_around(std::size_t position) const {
  const auto line_at = [this](std::size_t at) {
    Piece line = between(at, false);
    while (line.last < size() && lexemes_[line.last].kind == Kind::ending) ++line.last;
    return line;
  };
  Piece piece = line_at(position);
  // Brackets that hold no ending hold no statement.
  while (piece.last < size() && lexemes_[piece.last].kind == Kind::closing &&
         lexemes_[piece.first - 1].kind == Kind::opening &&
         (piece.empty() || lexemes_[piece.last - 1].kind != Kind::ending)) {
    piece = line_at(piece.first - 1);
  }
  const auto goes_on = [&] {
    return piece.last < size() && lexemes_[piece.last].kind != Kind::closing;
  };
  const std::size_t own = indentation_of(piece.first);
  const std::size_t head_end = piece.last;
  while (goes_on() && indentation_of(piece.last) > own) piece.last = line_at(piece.last).last;
  // A line of one word ends the block, as `end` and `fi` do.
  if (piece.last != head_end && goes_on() && between(piece.last, false).last == piece.last + 1)
    piece.last = line_at(piece.last).last;
  return piece;
}

std::string Document::with(Piece old, std::string_view replacement) const {
  const std::size_t begin = old.first < size() ? lexemes_[old.first].begin : text_.size();
  const std::string_view rest = std::string_view(text_).substr(begin + text_of(old).size());
  std::string result = text_.substr(0, begin);
  for (const std::string_view next : {replacement, rest}) {
    if (!result.empty() && !next.empty() && is_in_word(result.back()) && is_in_word(next[0]))
      result += ' ';
    result += next;
  }
  return result;
}

}  // namespace braid::text
