// A map from small integers (expression ids, byte indexes) that is cleared in constant time.
//
// The solver fills and clears such maps for every query, and touches few of the possible keys.
// This is Briggs and Torczon's sparse set: an index entry counts only if its target points back.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace braid::solvers {

template <class T>
class SparseMap {
 public:
  // Pointers and references last until the next insertion.
  [[nodiscard]] const T* find(std::uint32_t key) const {
    return contains(key) ? &values_[index_[key]] : nullptr;
  }
  [[nodiscard]] const T& at(std::uint32_t key) const { return values_[index_[key]]; }

  [[nodiscard]] bool contains(std::uint32_t key) const {
    return key < index_.size() && index_[key] < keys_.size() && keys_[index_[key]] == key;
  }

  // Adds the entry unless the key is there, and says whether it did.
  bool insert(std::uint32_t key, T value = {}) {
    if (contains(key)) return false;
    if (key >= index_.size()) index_.resize(std::size_t{key} + key / 2 + 1);
    index_[key] = static_cast<std::uint32_t>(keys_.size());
    keys_.push_back(key);
    values_.push_back(std::move(value));
    return true;
  }

  T& operator[](std::uint32_t key) {
    if (!contains(key)) insert(key);
    return values_[index_[key]];
  }

  // The keys, in the order of their insertion.
  [[nodiscard]] const std::vector<std::uint32_t>& keys() const { return keys_; }

  void clear() {
    keys_.clear();
    values_.clear();
  }

 private:
  std::vector<std::uint32_t> index_;
  std::vector<std::uint32_t> keys_;
  std::vector<T> values_;
};

struct Present {};
using SparseSet = SparseMap<Present>;

}  // namespace braid::solvers
