// Owns a System V segment of zeros. A page takes memory only once it is touched.
#pragma once

#include <cstddef>

namespace braid {

class SharedSegment {
 public:
  explicit SharedSegment(std::size_t size);
  ~SharedSegment();
  SharedSegment(const SharedSegment&) = delete;
  SharedSegment& operator=(const SharedSegment&) = delete;

  [[nodiscard]] int id() const { return id_; }

  template <class Contents>
  [[nodiscard]] Contents* as() const {
    return static_cast<Contents*>(address_);
  }

 private:
  int id_;
  void* address_;
};

}  // namespace braid
