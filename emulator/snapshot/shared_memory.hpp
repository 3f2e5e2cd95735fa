// The writable shared mappings that a server has made before its snapshot, such as a scoreboard.
// Workers inherit the pages themselves, not copies, so each run starts by putting them back. Any
// other program has its snapshot before it makes one.
#pragma once

#include <map>
#include <memory>

#include <braid/emulator/snapshot/lifecycle.hpp>

namespace braid::runtime {

class SharedMemory final : public Subsystem {
 public:
  explicit SharedMemory(const protocol::Config& config) : config_(config) {}

 private:
  struct Unmap {
    std::size_t size;
    void operator()(std::uint8_t* start) const { munmap(start, size); }
  };

  struct Mapping {
    // A second view, which stays writable whatever the guest does with its own.
    std::unique_ptr<std::uint8_t, Unmap> view;
    std::map<std::size_t, Bytes> pages;  // By offset. The others were never touched.
  };

  void snapshot() override;
  void start_run(Run& run) override;

  static void each_resident_page(const Mapping& mapping, auto&& visit);

  const protocol::Config& config_;
  std::vector<Mapping> mappings_;
};

}  // namespace braid::runtime
