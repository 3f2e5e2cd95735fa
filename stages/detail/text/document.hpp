// A text, cut into the lexemes that most languages have. Every piece that it gives out is balanced:
// it has both ends of each bracket and quote.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <braid/base/bytes.hpp>

namespace braid::text {

// Whether nearly all of the bytes are printable.
[[nodiscard]] bool is_text(ByteView bytes);

// clang-format off
enum class Kind : std::uint8_t {
  word, number, string,
  opening, closing,  // Brackets that have a partner.
  comma,
  ending,  // A semicolon or a line break.
  symbol,
};
// clang-format on

// Blanks between lexemes belong to none.
struct Lexeme {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  Kind kind = Kind::symbol;
  std::uint32_t partner = 0;  // The position of a bracket's other end. Otherwise its own.
};

// The lexemes from `first` up to, but not including, `last`.
struct Piece {
  std::size_t first = 0;
  std::size_t last = 0;

  [[nodiscard]] bool empty() const { return first == last; }
  friend bool operator==(const Piece&, const Piece&) = default;
};

class Document {
 public:
  explicit Document(std::string text);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::size_t size() const { return lexemes_.size(); }
  [[nodiscard]] const Lexeme& operator[](std::size_t position) const { return lexemes_[position]; }
  [[nodiscard]] std::string_view text_of(Piece piece) const;
  [[nodiscard]] std::string_view text_at(std::size_t position) const {
    return text_of({position, position + 1});
  }

  // The first lexeme that ends after this byte, or else the last.
  [[nodiscard]] std::size_t position_at(std::size_t offset) const;

  // Up to `count` lexemes or bracketed groups from this one on. It stops at a closing bracket.
  [[nodiscard]] Piece run_from(std::size_t position, std::size_t count) const;

  // A lexeme or a group, with the calls, indices and members that follow it.
  [[nodiscard]] Piece operand_at(std::size_t position) const;

  // What lies between the commas, endings or brackets around a lexeme.
  [[nodiscard]] Piece item_around(std::size_t position) const;

  // The line or statement around a lexeme, with its ending and the block that is indented under it.
  [[nodiscard]] Piece statement_around(std::size_t position) const;

  // Keeps words apart from their new neighbours.
  [[nodiscard]] std::string with(Piece old, std::string_view replacement) const;

 private:
  void pair_brackets();
  [[nodiscard]] Piece between(std::size_t position, bool stops_at_commas) const;
  [[nodiscard]] std::size_t indentation_of(std::size_t position) const;

  std::string text_;
  std::vector<Lexeme> lexemes_;
};

}  // namespace braid::text
