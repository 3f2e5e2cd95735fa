#include <braid/binary/functions/mips_entries.hpp>

#include <unordered_set>

#include <braid/binary/disassembly/mips_code.hpp>

namespace braid::binary {
namespace {

// A function starts a "run": instructions that follow a jump, a return or a call, and any padding.
// A run is a function's start if something calls it or points to it, or if it saves the return
// address and no branch leads to it.
class MipsEntrySearch {
 public:
  explicit MipsEntrySearch(const ElfFile& elf) : elf_(elf), code_(elf) {
    for (const Section& section : elf.code()) {
      next_run_ = static_cast<std::uint32_t>(section.range.begin);
      code_.sweep(section.range, [this](const MipsInstruction& each) { add(each); });
    }
  }

  [[nodiscard]] std::vector<std::uint64_t> entries() {
    for (const Relocation& each : elf_.relocations()) {
      if (each.symbol.empty()) referred_to_.push_back(static_cast<std::uint32_t>(each.addend));
    }
    for (const std::uint32_t pointer : referred_to_) {
      if (runs_.contains(pointer) && !branch_targets_.contains(pointer)) found_.push_back(pointer);
    }
    for (const std::uint32_t pointer : called_) {
      if (runs_.contains(pointer)) found_.push_back(pointer);
    }
    for (const std::uint32_t pointer : prologues_) {
      if (!branch_targets_.contains(pointer)) found_.push_back(pointer);
    }
    return std::move(found_);
  }

 private:
  [[nodiscard]] static bool is_padding(const MipsInstruction& each) {
    return each.bits == 0 || (each.size == 2 && each.bits == 0x6500);
  }

  void add(const MipsInstruction& each) {
    // Constants lay between the two instructions.
    if ((std::exchange(expected_, each.next()) | 1) != (each.pointer | 1))
      next_run_ = each.pointer - 1;
    if (each.pointer >= next_run_ && !is_padding(each)) {
      run_ = each.pointer;
      runs_.insert(run_);
      has_frame_ = false;
      next_run_ = ~0U;
    }
    has_frame_ = has_frame_ || each.stack_step() < 0;
    if (has_frame_ && each.place_of_saved(MipsInstruction::ra) && run_ % 4 < 2)
      prologues_.push_back(run_);
    // Position-independent code starts with `lui gp; addiu gp; addu gp, gp, t9`.
    if (each.bits == 0x0399e021 && each.pointer % 2 == 0 &&
        code_.at(each.pointer - 8).result == MipsInstruction::gp) {
      found_.push_back(each.pointer - 8);
    }
    if (const auto loaded = code_.loaded_by(each).value) referred_to_.push_back(*loaded);
    if (each.flow != Flow::next) add_transfer(each);
  }

  void add_transfer(const MipsInstruction& each) {
    const std::uint32_t end = code_.end_of(each);
    if (!each.conditional) next_run_ = end;
    const std::optional<std::uint32_t> target = code_.destination_of(each).value;
    // A call of the next instruction only fetches the program counter.
    if (!target || target == end) return;
    if (each.flow == Flow::call) {
      called_.push_back(*target);
    } else if (each.conditional) {
      branch_targets_.insert(*target);
    }
  }

  const ElfFile& elf_;
  MipsCode code_;
  std::uint32_t expected_ = 0;
  std::uint32_t run_ = 0;
  bool has_frame_ = false;  // The run has made one.
  std::uint32_t next_run_ = 0;
  std::unordered_set<std::uint32_t> runs_;
  std::unordered_set<std::uint32_t> branch_targets_;
  std::vector<std::uint32_t> called_;
  std::vector<std::uint32_t> referred_to_;
  std::vector<std::uint32_t> prologues_;
  std::vector<std::uint64_t> found_;
};

}  // namespace

std::vector<std::uint64_t> mips_entries(const ElfFile& elf) {
  return MipsEntrySearch(elf).entries();
}

}  // namespace braid::binary
