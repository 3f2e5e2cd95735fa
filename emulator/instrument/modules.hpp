// Which file each piece of the guest's code came from, and whether it counts for coverage.
//
// A library that a run loads is unmapped again at the restore, but its translations lie dormant: if
// the next run maps the same file at the same place, as it usually does, they are still good.
#pragma once

#include <sys/stat.h>

#include <string>
#include <vector>

#include <braid/emulator/guest.hpp>

namespace braid::runtime {

// "libjpeg", "libjpeg.so" and "libjpeg.so.62" all name libjpeg.so.62.3.0, and "libc" libc-2.31.so.
[[nodiscard]] bool abbreviates(std::string_view name, std::string_view file_name);

[[nodiscard]] bool is_loader(std::string_view file_name);

class Modules {
 public:
  explicit Modules(protocol::Channel& channel);

  // The caller holds the MemoryLock.
  [[nodiscard]] CodeLocation location(Address address) const;
  [[nodiscard]] bool covers(Address address) const;
  [[nodiscard]] bool is_c_library(Address address) const;  // Or its loader.
  void list_code(protocol::CrashRecord& record) const;

  // The name that a file was last opened by may be a link that its real name does not show.
  void note_opened(std::string_view path);
  // Of an attempt to open a file during start-up, in case a library turns out to be missing.
  void note_sought(std::string_view path);
  void note_mapped(Pages pages, int protection, int fd, std::uint64_t offset);
  void note_protected(Pages pages);
  void note_unmapped(Pages pages);

  void take_snapshot();
  void restore(bool keep_translations);

  // True while `restore` unmaps code whose translations should stay.
  [[nodiscard]] bool keeping_code() const { return keeping_code_; }

 private:
  struct Mapping {
    Pages pages;
    Address file_start = 0;  // Where offset 0 would be.
    std::uint32_t id = 0;
    bool covered = false;
    bool is_runtime = false;
    bool is_c_library = false;
    bool can_lie_dormant = false;
    std::uint64_t version = 0;  // Of the file.
  };

  [[nodiscard]] const Mapping* find(Address address) const;
  [[nodiscard]] Mapping describe(int fd);
  [[nodiscard]] Mapping enrol(const std::string& path, const struct stat* file);
  void forget(Pages pages);
  void wake_or_drop_dormant(Pages pages, const Mapping* arrival);

  protocol::Channel& channel_;
  std::vector<protocol::ModuleFilter> filters_;
  Mapping anonymous_;  // Code that is in no file: generated, or unpacked.
  std::vector<Mapping> mappings_;
  std::vector<Mapping> at_snapshot_;
  std::vector<Mapping> dormant_;
  std::vector<Mapping> known_files_;
  std::string last_opened_;
  bool changed_ = false;
  bool keeping_code_ = false;
};

}  // namespace braid::runtime
