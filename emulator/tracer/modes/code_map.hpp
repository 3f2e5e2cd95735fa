// Finds the functions that change the analysis mode, and the quiet modules, which make no queries.
// ELF files are read when the tracer first translates code, so a campaign without it pays nothing.
//
// A string function of glibc's is an IFUNC: its symbol is a resolver, and the code that runs has no
// name. That code is found in the slots that the loader has filled for the function's callers.
#pragma once

#include <map>
#include <string>

#include <braid/emulator/guest.hpp>
#include <braid/emulator/tracer/modes/library.hpp>

namespace braid::runtime::tracer {

// Callers hold the MemoryLock.
class CodeMap {
 public:
  // The user's names of functions and modules that are of no interest.
  explicit CodeMap(protocol::QuietNames& quiet) : quiet_(quiet) {}

  // Records a mapping of executable pages. `fd` is negative if they are anonymous.
  void note_mapped(Pages pages, int fd, std::uint64_t offset);
  void forget_mappings();

  // The mode-changing function that starts at `pc`, or null. It lasts as long as the process.
  [[nodiscard]] const Function* function_at(Address pc);
  [[nodiscard]] bool is_quiet(Address pc);

 private:
  struct Module {
    Pages code;
    std::string path;
    std::uint64_t offset = 0;
    bool scanned = false;
    bool quiet = false;
  };

  struct Indirect {
    std::string name;
    Address resolver;
    Pages home;  // The implementation is in these pages; an unbound stub is not.
    const Function* function;
  };

  void scan_new_modules();
  void find_functions(Module& module);
  void follow_slots(const Module& module);
  [[nodiscard]] const Function* function_named(std::string_view name);
  [[nodiscard]] bool is_named_quiet(const auto& matches);

  protocol::QuietNames& quiet_;
  std::vector<Module> modules_;
  std::vector<Indirect> indirect_;
  std::map<std::string, Function, std::less<>> by_name_;
  std::map<Address, const Function*> by_address_;
};

}  // namespace braid::runtime::tracer
