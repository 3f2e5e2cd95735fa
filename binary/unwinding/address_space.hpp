// Maps the addresses of a stopped process to places in the files that its code came from.
#pragma once

#include <functional>
#include <map>

#include <braid/base/records/module.hpp>
#include <braid/binary/unwinding/code_file.hpp>

namespace braid::binary {

struct CodePlace {
  CodeFile* file;
  CodeLocation location;
  bool thumb;

  [[nodiscard]] std::uint32_t offset() const { return offset_of(location); }
  [[nodiscard]] const CodeFile::Site& site() const { return file->site(offset(), thumb); }
  // Null if no known function holds the place.
  [[nodiscard]] const Function* function() const { return file->function_at(offset()); }
};

class AddressSpace {
 public:
  // Returns the path of a module's file, or nothing for an unknown module.
  using PathOfModule = std::function<std::string_view(std::uint32_t)>;

  // Takes on the layout of a process, which may be nonsense. Files stay open from one process to
  // the next. `anonymous_module` is the id of code that is in no file.
  void assign(Machine machine, std::span<const CodeMapping> mappings,
              std::uint32_t anonymous_module, PathOfModule path_of);

  [[nodiscard]] Machine machine() const { return machine_; }
  [[nodiscard]] unsigned word_size() const;

  // Nothing unless the address is in one of the mappings.
  [[nodiscard]] std::optional<CodePlace> find(std::uint64_t pointer);

  // The place of code that the process generated or unpacked.
  [[nodiscard]] CodePlace anonymous(std::uint64_t pointer);

 private:
  [[nodiscard]] CodePlace place_in(const CodeMapping& mapping, std::uint64_t pointer);

  Machine machine_{};
  std::uint32_t anonymous_module_ = 0;
  std::vector<CodeMapping> mappings_;
  PathOfModule path_of_;
  std::map<std::tuple<std::uint32_t, Machine, bool>, CodeFile> files_;
};

}  // namespace braid::binary
