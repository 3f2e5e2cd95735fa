// The inputs that have gone to the target and have yet to be judged, in a file that outlasts the
// process (docs/reference/formats.md). A run may crash an instant before the fuzzer is killed, and
// the next start finds it here.
//
// The file is mapped, so an input costs one copy and no system call.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

#include <braid/base/bytes.hpp>
#include <braid/base/files.hpp>

namespace braid::framework {

class InFlight {
 public:
  static constexpr std::string_view file_name = ".in-flight";

  // Opens the file and keeps its inputs. This and `add` throw DiskFull or std::system_error.
  explicit InFlight(std::filesystem::path file);
  // Removes the file if it holds nothing.
  ~InFlight();
  InFlight(const InFlight&) = delete;
  InFlight& operator=(const InFlight&) = delete;

  // The inputs up to the first damage in the file.
  [[nodiscard]] std::vector<Bytes> inputs() const { return inputs_in(mapped_); }
  // The same, from a copy of the file's contents.
  [[nodiscard]] static std::vector<Bytes> inputs_in(ByteView file);

  void add(ByteView input);
  void remove(const Bytes& input);
  void clear() { set_end(sizeof(Size)); }

 private:
  using Size = std::uint64_t;

  [[nodiscard]] static Size size_at(ByteView file, Size offset);
  void set_end(Size end);
  void map(Size size);

  std::filesystem::path path_;
  UniqueFd file_;
  std::span<std::uint8_t> mapped_;
  Size end_ = 0;
};

}  // namespace braid::framework
