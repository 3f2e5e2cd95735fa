// The state that makes an input a seed of the Eclipser paper (sections II-B and IV-A): a path
// constraint, and cursors that say which byte comes next.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include <braid/base/archive.hpp>
#include <braid/stages/detail/grey/path_constraint.hpp>

namespace braid::grey {

enum class Direction : std::uint8_t { right, left };

[[nodiscard]] constexpr Direction opposite(Direction direction) {
  return direction == Direction::right ? Direction::left : Direction::right;
}

// The offset of the byte being varied (the paper's k), and the direction in which it moves.
struct Cursor {
  std::size_t offset = 0;
  Direction direction = Direction::right;
};

// A left and a right cursor that move apart in turn. The bytes between them are done.
class Cursors {
 public:
  Cursors() = default;
  // The right cursor is at `start`, and the left one just before it.
  explicit Cursors(std::size_t start) : left_(start), right_(start) {}

  // At the paper's k - 1 and k + 1.
  [[nodiscard]] static Cursors around(std::size_t offset) {
    Cursors cursors(offset);
    cursors.advance(Direction::right, 1);
    return cursors;
  }

  // How many bytes of an input of this size a cursor has yet to visit.
  [[nodiscard]] std::size_t ahead(Direction direction, std::size_t size) const {
    return direction == Direction::left ? left_ : size - std::min(right_, size);
  }

  [[nodiscard]] bool finished(std::size_t size) const { return left_ == 0 && right_ >= size; }

  // The lowest offset among a cursor's next `count` bytes.
  [[nodiscard]] std::size_t peek(Direction direction, std::size_t count) const {
    return direction == Direction::left ? left_ - count : right_;
  }

  void advance(Direction direction, std::size_t count) {
    direction == Direction::left ? left_ -= count : right_ += count;
  }

  // Takes the next byte. The cursors must not have finished.
  Cursor take(std::size_t size) {
    if (ahead(opposite(last_), size) > 0) last_ = opposite(last_);
    const Cursor cursor{peek(last_, 1), last_};
    advance(last_, 1);
    return cursor;
  }

  void persist(Archive& archive) { archive(left_, right_, last_); }

 private:
  std::size_t left_ = 0;
  std::size_t right_ = 0;
  Direction last_ = Direction::left;
};

// Kept with each entry of the corpus.
struct Seed {
  static constexpr std::string_view name = "grey-box-seed";

  std::size_t size = 0;  // The input's size. If trimming changes it, the seed is reset.
  PathConstraint constraint{};
  Cursors cursors{};
  bool visited = false;

  void persist(Archive& archive) { archive(size, constraint, cursors, visited); }
};

}  // namespace braid::grey
