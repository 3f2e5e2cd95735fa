// What Braid adds to GreyConc, each with a switch. With all of them off, `run` is Algorithm 1.
#pragma once

#include <braid/framework/declarations.hpp>
#include <braid/framework/settings.hpp>
#include <braid/stages/detail/grey/grey_conc.hpp>

namespace braid::grey {

class Improvements {
 public:
  void declare(Declarations& declarations);
  void start(const Target& target);

  // Works on the byte under the cursor. `own` is the seed's trace.
  void run(GreyConc grey_conc, Cursor cursor, Trace own) const;

 private:
  [[nodiscard]] Variations variations_at(std::size_t offset) const;

  SlotState scouts_;
  SlotState back_off_;
  SlotState ascii_;
  SlotState short_probes_;
  SlotState respawn_;
  SlotState lines_;
  SlotState strings_;
  SlotState word_pairs_;
  SlotState bisection_;
  SlotState growth_;
  std::size_t max_size_ = 0;
  std::size_t text_bytes_ = 0;  // Those before this offset are most likely ASCII.
};

}  // namespace braid::grey
