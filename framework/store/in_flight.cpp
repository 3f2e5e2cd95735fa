#include <braid/framework/store/in_flight.hpp>

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include <braid/base/whole_file.hpp>

namespace braid::framework {

InFlight::InFlight(std::filesystem::path file)
    : path_(std::move(file)),
      file_(open(path_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666)) {
  constexpr Size least_size = 16 << 10;
  if (!file_) fail_to_write(path_, errno);
  map(std::max<Size>(std::filesystem::file_size(path_), least_size));
  set_end(std::clamp<Size>(size_at(mapped_, 0), sizeof(Size), mapped_.size()));
}

InFlight::~InFlight() {
  if (end_ == sizeof(Size)) unlink(path_.c_str());
  munmap(mapped_.data(), mapped_.size());
}

std::vector<Bytes> InFlight::inputs_in(ByteView file) {
  const Size end = file.size() < sizeof(Size) ? 0 : std::min<Size>(size_at(file, 0), file.size());
  std::vector<Bytes> inputs;
  for (Size start = 2 * sizeof(Size); start <= end;) {
    const Size size = size_at(file, start - sizeof(Size));
    if (size == 0 || size > end - start) break;
    const auto input = file.subspan(start, size);
    inputs.emplace_back(input.begin(), input.end());
    start += size + sizeof(Size);
  }
  return inputs;
}

void InFlight::add(ByteView input) {
  const Size size = input.size();
  if (size == 0) return;  // A size of 0 ends the list, as after a power cut.
  const Size end = end_ + sizeof size + size;
  if (end > mapped_.size()) map(end + end / 2);
  std::memcpy(&mapped_[end_], &size, sizeof size);
  std::memcpy(&mapped_[end - size], input.data(), size);
  set_end(end);
}

void InFlight::remove(const Bytes& input) {
  const std::vector<Bytes> all = inputs();
  clear();
  for (const Bytes& each : all) {
    if (each != input) add(each);
  }
}

InFlight::Size InFlight::size_at(ByteView file, Size offset) {
  Size size = 0;
  std::memcpy(&size, &file[offset], sizeof size);
  return size;
}

// The end is stored after the bytes before it, so that a kill never leaves half an input.
void InFlight::set_end(Size end) {
  end_ = end;
  std::atomic_ref(*reinterpret_cast<Size*>(mapped_.data())).store(end, std::memory_order_release);
}

// The disk blocks are allocated first, since a full disk would otherwise show as SIGBUS.
void InFlight::map(Size size) {
  if (const int error = posix_fallocate(file_.get(), 0, static_cast<off_t>(size))) {
    fail_to_write(path_, error);
  }
  void* start = mapped_.empty()
                    ? mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0)
                    : mremap(mapped_.data(), mapped_.size(), size, MREMAP_MAYMOVE);
  if (start == MAP_FAILED) fail_to_write(path_, errno);
  mapped_ = {static_cast<std::uint8_t*>(start), size};
}

}  // namespace braid::framework
