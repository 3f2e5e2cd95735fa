// Replacements for malloc and its family, which use the Allocator. The C library's reallocarray and
// strdup, and the C++ library's operators, need none because they call these.
#pragma once

#include <variant>

#include <braid/emulator/heap/allocator.hpp>
#include <braid/emulator/heap/buffers.hpp>
#include <braid/emulator/tracer/tracer.hpp>

namespace braid::runtime::heap {

// A failed allocation continues into the library's own function, with arguments that make that fail
// too. This sets errno, whose address only the library knows.
struct LeftToLibrary {};

using CallResult = std::variant<std::uint64_t, LeftToLibrary, HeapError>;

// Each runs at the entry of its function, under the MemoryLock.
class AllocationCalls {
 public:
  struct Function {
    std::string_view name;
    CallResult (AllocationCalls::*call)();
  };

  AllocationCalls(Allocator& allocator, Origins& origins, tracer::Tracer& tracer)
      : allocator_(allocator), origins_(origins), tracer_(tracer) {}

  [[nodiscard]] static std::span<const Function> functions();

 private:
  CallResult malloc();
  CallResult calloc();
  CallResult realloc();
  CallResult free();
  CallResult memalign();
  CallResult posix_memalign();
  CallResult valloc();
  CallResult pvalloc();
  CallResult usable_size();

  [[nodiscard]] Address allocate(std::uint64_t size, std::uint64_t alignment = 1);
  [[nodiscard]] Verdict check_release(Address block) const;

  Allocator& allocator_;
  Origins& origins_;
  tracer::Tracer& tracer_;
};

}  // namespace braid::runtime::heap
