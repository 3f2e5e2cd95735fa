// Where a crashed process had its code, and the files that it came from.
#pragma once

#include <map>

#include <braid/emulator/protocol/protocol.hpp>
#include <braid/executors/qemu/detail/crashes/code_file.hpp>

namespace braid::detail {

class CodeLayout {
 public:
  struct Place {
    CodeFile* file;
    CodeLocation location;
    bool thumb;

    [[nodiscard]] const CodeFile::Site& site() const {
      return file->site(static_cast<std::uint32_t>(location), thumb);
    }
  };

  // Files stay open from one record to the next.
  void read(const protocol::CrashRecord& record, std::span<const protocol::Module> modules);

  [[nodiscard]] protocol::Machine machine() const { return machine_; }
  [[nodiscard]] unsigned word_size() const;

  // Nothing unless the address is in a file's code, or the vDSO.
  [[nodiscard]] std::optional<Place> find(std::uint64_t pointer);

  // For code that was generated or unpacked.
  [[nodiscard]] Place anonymous(std::uint64_t pointer);

 private:
  [[nodiscard]] Place place_in(const protocol::CodeMapping& mapping, std::uint64_t pointer);

  protocol::Machine machine_{};
  std::uint32_t anonymous_module_ = 0;
  std::vector<protocol::CodeMapping> mappings_;
  std::span<const protocol::Module> modules_;
  std::map<std::tuple<std::uint32_t, protocol::Machine, bool>, CodeFile> files_;
};

}  // namespace braid::detail
