// Some programs have a child that crashes on every run, as one does that tries an instruction to
// learn whether the CPU has it. That is no finding, and it would hide every other. So the first
// crash of a child is tried with other inputs. If none of them avoids it, the runtime ignores that
// place, until some run shows that the input does matter.
#pragma once

#include <braid/executors/qemu/detail/emulator.hpp>
#include <braid/framework/session.hpp>

namespace braid::detail {

class HabitualCrash {
 public:
  // Looks at the batch that has just run. Returns true if that has to be run again.
  [[nodiscard]] bool review(Emulator& emulator, std::span<const ByteView> inputs,
                            const Emulator::Request& fresh, const Session& session);

 private:
  bool ruled_out_ = false;
  std::uint64_t place_ = 0;  // As in protocol::Fault.
};

}  // namespace braid::detail
