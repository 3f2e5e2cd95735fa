#include <braid/base/archive.hpp>

#include <cstring>

namespace braid {

void Archive::raw(void* data, std::size_t size) {
  if (!unread_) {
    const auto* first = static_cast<const std::uint8_t*>(data);
    written_.insert(written_.end(), first, first + size);
    return;
  }
  damaged_ = damaged_ || size > unread_->size();
  if (damaged_) return;
  std::memcpy(data, unread_->data(), size);
  unread_ = unread_->subspan(size);
}

}  // namespace braid
