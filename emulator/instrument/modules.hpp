// Which file each piece of the guest's code came from, and whether it counts for coverage.
//
// A library that a run loads is unmapped again at the restore, but its translations lie dormant: if
// the next run maps the same file at the same place, as it usually does, they are still good. So
// it is with a program that a run executes, which has a code space of its own (bridge/programs.h).
#pragma once

#include <sys/stat.h>

#include <set>
#include <string>
#include <vector>

#include <braid/base/runtime_libraries.hpp>
#include <braid/emulator/guest.hpp>
#include <braid/emulator/snapshot/page_set.hpp>

namespace braid::runtime {

class Modules {
 public:
  struct Mapping {
    Pages pages;
    Address file_start = 0;  // Where offset 0 would be.
    std::uint32_t id = 0;
    std::uint32_t path_id = 0;
    bool covered = false;
    bool is_runtime = false;
    bool is_c_library = false;
    bool can_lie_dormant = false;
    bool is_original = false;   // It is the snapshot's, and its code has never been writable.
    std::uint8_t space = 0;     // Of its translations.
    std::uint64_t version = 0;  // Of the file.
    std::string_view path;      // Empty once there are too many files to remember.
  };

  explicit Modules(protocol::Channel& channel);

  // The caller holds the MemoryLock.
  [[nodiscard]] const Mapping& mapping_at(Address address) const;
  [[nodiscard]] CodeLocation location(Address address) const;
  // Unlike a location, it tells apart files of the same name, such as a program and its wrapper.
  [[nodiscard]] CodeLocation place_in_file(Address address) const;
  // Where such a place is now, if its file is mapped. It may lie beyond the code.
  [[nodiscard]] std::optional<Address> address_of(CodeLocation place_in_file) const;
  [[nodiscard]] bool has_file_of(CodeLocation place_in_file) const;
  [[nodiscard]] bool covers(Address address) const;
  [[nodiscard]] bool is_c_library(Address address) const;  // Or its loader.
  void list_code(protocol::CrashRecord& record) const;

  // The name that a file was last opened by may be a link that its real name does not show.
  void note_opened(std::string_view path);
  // Of an attempt to open a file during start-up, in case a library turns out to be missing.
  void note_sought(std::string_view path);
  void note_mapped(Pages pages, int protection, int fd, std::uint64_t offset);
  void note_protected(Pages pages, int protection);
  void note_unmapped(Pages pages);
  void note_link(Address from, Address to);  // Of a direct jump that QEMU has chained.

  // Before the guest's munmap. It unmaps the libraries among the pages, which then lie dormant.
  void unload(Pages pages);

  void take_snapshot();
  // Returns the snapshot's code that the run has unloaded, and whose translations are still good.
  [[nodiscard]] PageSet restore(bool keep_translations);

  // Before all the guest's pages are unmapped, within `keep_code`.
  void leave_program();

  [[nodiscard]] std::uint8_t space() const { return space_; }
  [[nodiscard]] std::uint8_t space_for(std::string_view program);
  void enter_space(std::uint8_t space);

  // For a process that forks workers (snapshot/translation_log.hpp). The first gives the part of a
  // worker's mapping that is worth borrowing, if `fd` is still the same file.
  [[nodiscard]] Pages pages_to_learn(const protocol::CodeMapping& wanted, int fd);
  void end_borrowing();

  // Makes a change to the guest's mappings without losing any translation.
  void keep_code(auto&& change) {
    keeping_code_ = true;
    change();
    keeping_code_ = false;
  }
  [[nodiscard]] bool keeping_code() const { return keeping_code_; }

 private:
  [[nodiscard]] Mapping describe(int fd, const struct stat& file);
  [[nodiscard]] Mapping enrol(const std::string& path, const struct stat* file);
  bool lay_dormant(const Mapping& mapping);
  void forget(Pages pages);
  void wake_or_drop_dormant(Pages pages, const Mapping* arrival);

  protocol::Channel& channel_;
  std::vector<protocol::ModuleFilter> filters_;
  Mapping anonymous_;  // Code that is in no file: generated, or unpacked.
  std::vector<Mapping> mappings_;
  std::vector<Mapping> at_snapshot_;
  std::vector<Mapping> dormant_;
  std::vector<Mapping> known_files_;
  std::set<std::string> paths_;  // Of those.
  std::string last_opened_;
  std::uint8_t space_ = 0;
  bool changed_ = false;
  bool has_links_between_ = false;  // A direct jump from outside would reach dormant code.
  bool keeping_code_ = false;
};

}  // namespace braid::runtime
