// The stack of the guest's first thread, and RLIMIT_STACK.
//
// Linux grows a stack on demand, up to the limit of the moment. QEMU maps one of a fixed size and
// ignores changes to the limit. So the runtime keeps the limit, and maps the stack to match it.
#pragma once

#include <sys/resource.h>

#include <braid/emulator/guest.hpp>

namespace braid::runtime {

// Reads a struct rlimit, whose fields have 32 bits if it is `narrow`.
[[nodiscard]] std::optional<rlimit> load_limit(Address address, bool narrow);

// A limit that the runtime applies itself. It is a value, so that it survives execve. The host's
// own stays as it is, for the emulator.
class ResourceLimit {
 public:
  explicit ResourceLimit(int resource) { getrlimit(resource, &limit_); }

  // The addresses are of a struct rlimit.
  [[nodiscard]] Result get(Address to, bool narrow) const;
  Result set(Address from, bool narrow);

  [[nodiscard]] rlimit value() const { return limit_; }

 private:
  rlimit limit_{};
};

class MainStack {
 public:
  // As far as there is room. Returns by how much the stack has grown, or shrunk.
  std::int64_t resize(std::uint64_t limit);

  // For another stack, which the guest has just mapped at a place of its choice with MAP_GROWSDOWN.
  // It gets at once the room that it could grow into.
  void extend_other(Pages stack, int protection) const;

 private:
  [[nodiscard]] bool grow(Pages stack, Address bottom);

  std::uint64_t limit_ = 0;
  Address guard_start_ = 0;  // The pages from here up to the stack are reserved for it.
};

}  // namespace braid::runtime
