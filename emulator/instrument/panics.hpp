// Notices the panics of Rust and Go by the functions that they go through, which no input can forge
// and `strip` does not hide.
//
// Go's runtime has two functions that end the program, and its table of functions names them. Rust
// raises an exception of a class of its own, which a frame may yet catch. So that panic is only
// remembered, and counts if the process then exits as Rust's runtime does after one.
#pragma once

#include <memory>
#include <unordered_set>

#include <braid/emulator/bridge/faults.h>
#include <braid/emulator/instrument/modules.hpp>

namespace braid::runtime {

struct FatalPanic {
  CrashKind kind;
  BridgeRegisters registers;
};

struct UnwindingPanic {
  static constexpr int exit_status = 101;

  std::uint64_t source = 0;  // As in protocol::Fault.
  // If the first thread has panicked after another, the source of the one that is not blamed.
  std::uint64_t other_source = 0;
  bool in_other_thread = false;  // Than the first of its process.
  protocol::WholeStack stack;
};

// As protocol::Fault::source, if this is the stack of a Rust panic that has just begun.
[[nodiscard]] std::uint64_t rust_source_in(const protocol::WholeStack& stack);

// Callers hold the MemoryLock.
class Panics {
 public:
  Panics(const Modules& modules, const protocol::ErrorOutput& errors)
      : modules_(modules), errors_(errors) {}

  // Of executable pages, which `modules` has been told of.
  void note_mapped(Pages pages, int fd, std::uint64_t offset);

  [[nodiscard]] bool is_site(Address pc) const { return find(pc) != nullptr; }

  // The guest is at a site. Returns the panic that the process is now certain to die of, if any.
  [[nodiscard]] std::optional<FatalPanic> reached(const BridgeRegisters& registers,
                                                  bool in_first_thread);

  // These two need no lock. Whether a file of this process has a sanitizer's runtime.
  [[nodiscard]] bool has_sanitizer() const { return has_any(sanitizers_); }

  // Whether standard error has the start of a report that a runtime in this process could write.
  [[nodiscard]] bool sees_headline() const;

  // The Rust panic that would be to blame for an exit. Null if there has been none.
  [[nodiscard]] const UnwindingPanic* unwinding() const { return unwinding_.get(); }

  // The current thread's goroutine, as it last left its own stack to have it grown.
  static inline BridgeRegisters short_of_stack{};

  // For a new run, or a new process.
  void forget() { unwinding_.reset(); }

 private:
  enum class Function : std::uint8_t {
    go_fatal,
    go_throw,
    go_more_stack,
    raise_exception,
    personality,  // The unwinder calls it for each frame. A static program need not name any other.
  };

  struct Site {
    CodeLocation location;
    Function function;
  };

  [[nodiscard]] const Site* find(Address pc) const;
  [[nodiscard]] bool has_any(std::span<const CodeLocation> files) const;
  [[nodiscard]] bool is_growing_go_stack() const;
  void remember(const BridgeRegisters& registers, bool in_first_thread);

  const Modules& modules_;
  const protocol::ErrorOutput& errors_;
  // Every location here is a Modules::place_in_file, so it holds for each program that has the
  // file.
  std::vector<CodeLocation> sanitizers_;
  std::vector<CodeLocation> rust_runtimes_;
  std::vector<std::pair<CodeLocation, CodeLocation>> go_stack_growers_;  // Their starts and ends.
  std::unordered_set<CodeLocation> scanned_;                             // The starts of mappings.
  std::vector<Site> sites_;
  std::unique_ptr<UnwindingPanic> unwinding_;
};

}  // namespace braid::runtime
