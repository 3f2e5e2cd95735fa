// Works out what the loader will load with a library, and so which functions can be called: those
// of the preloads, the library, the C library and whatever these need, in that order.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <braid/base/sysroot.hpp>
#include <braid/binary/elf/exports.hpp>
#include <braid/executors/library/c_library.hpp>
#include <braid/executors/library/elf_writer.hpp>
#include <braid/framework/settings.hpp>

namespace braid::library {

class Linker {
 public:
  // `path` is the library's, on the host. Throws UsageError if it cannot be called.
  Linker(const Target& target, const std::string& path, Sysroot root);

  [[nodiscard]] const Cpu& cpu() const { return *cpu_; }

  [[nodiscard]] const std::string& start_function() const { return c_library_.start_function; }

  // A program that loads the library, as yet without code.
  [[nodiscard]] const Image& image() const { return image_; }

  // Throws a UsageError that offers the nearest names.
  [[nodiscard]] Import function(const std::string& name) const;

  // One of the C library's. If the C library is missing, the loader will say so.
  [[nodiscard]] Import standard_function(const std::string& name) const;

 private:
  struct Loaded {
    std::string name;  // By which the loader knows it.
    std::string path;
    binary::ElfFile file;
    std::vector<binary::Export> exports;
  };

  struct Definition {
    Import import;
    bool is_function;
  };

  void check_library(const binary::ElfFile& file);
  void load(const std::string& name, const std::optional<std::string>& path);
  [[nodiscard]] std::optional<Definition> definition_of(const std::string& name) const;

  std::string given_name_;
  std::string path_;
  const Cpu* cpu_ = nullptr;
  CLibrary c_library_;
  Image image_;
  std::vector<Loaded> loaded_;
};

// The name of the sanitizer's library that must be loaded before any other, if the file needs one.
[[nodiscard]] std::optional<std::string> sanitizer_needed_by(const binary::ElfFile& file);

}  // namespace braid::library
