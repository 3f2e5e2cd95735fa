#include <braid/binary/flow/no_return.hpp>

#include <set>

namespace braid::binary {
namespace {

constexpr std::size_t most_instructions = 2000;

bool import_never_returns(std::string_view name) {
  const Names names = {"abort",
                       "exit",
                       "_exit",
                       "_Exit",
                       "quick_exit",
                       "pthread_exit",
                       "err",
                       "errx",
                       "verr",
                       "verrx",
                       "longjmp",
                       "_longjmp",
                       "siglongjmp",
                       "__longjmp_chk",
                       "__assert",
                       "__assert_fail",
                       "__assert_perror_fail",
                       "__stack_chk_fail",
                       "__cxa_throw",
                       "__cxa_rethrow",
                       "_Unwind_Resume",
                       "_ZSt9terminatev"};
  return is_among(name, names) || is_std_throw(name);
}

}  // namespace

class NoReturnAnalysis::Walk {
 public:
  Walk(NoReturnAnalysis& analysis, bool thumb, Waypoint waypoint, unsigned depth)
      : analysis_(analysis),
        file_(analysis.file_),
        thumb_(thumb),
        waypoint_(waypoint),
        depth_(depth) {
    if (waypoint.is_fatal_call) fatal_call_ = file_.decode(waypoint.address, thumb);
  }

  Paths from(std::uint64_t entry) {
    std::set<std::uint64_t> seen;
    for (pending_ = {entry}; !pending_.empty();) {
      const std::uint64_t address = pending_.back();
      pending_.pop_back();
      if (!seen.insert(address).second) continue;
      const std::optional<Instruction> instruction = file_.decode(address, thumb_);
      if (!instruction || seen.size() > most_instructions || !follow(*instruction)) return {};
    }
    return {false, seen.contains(waypoint_.address), calls_, ends_in_own_code_};
  }

 private:
  // False if the function can return from here.
  bool follow(const Instruction& instruction) {
    if (instruction.literal_end != 0) literals_.insert(instruction.literal_begin);
    if (instruction.flow == Flow::ret) return false;
    if (instruction.flow == Flow::jump && !follow_jump(instruction)) return false;
    if (instruction.flow == Flow::call) ++calls_;
    const bool is_last = instruction.flow == Flow::call && never_returns(instruction);
    if (is_last && !calls_runtime(instruction)) ++ends_in_own_code_;
    if (instruction.conditional || (instruction.falls_through() && !is_last)) {
      pending_.push_back(instruction.address + instruction.size);
    }
    return true;
  }

  bool follow_jump(const Instruction& jump) {
    if (const std::string_view name = file_.imports().called_by(jump); !name.empty()) {
      return import_never_returns(name);
    }
    if (jump.target) {
      pending_.push_back(*jump.target);
      return true;
    }
    // An indirect jump is a switch, and not a tail call, if the function's frame is still on the
    // stack. A switch may lead anywhere in the function.
    const std::optional<FrameRule>& rule = file_.site(jump.offset, thumb_).rule;
    const Function* function = file_.function_at(jump.offset);
    const auto word = static_cast<std::int64_t>(file_.elf().word_size());
    if (!rule || rule->caller_sp.offset <= word || function == nullptr) return false;
    for (std::uint32_t offset = function->begin; offset < function->end;) {
      const auto instruction = file_.decode(jump.address + offset - jump.offset, thumb_);
      if (!instruction || pending_.size() > most_instructions) return false;
      pending_.push_back(instruction->address);
      offset = instruction->end();
    }
    return true;
  }

  bool never_returns(const Instruction& call) {
    if (fatal_call_ && (call.address == fatal_call_->address ||
                        (call.target && call.target == fatal_call_->target))) {
      return true;
    }
    // A compiler puts no code after a call that it knows never returns.
    const Function* function = file_.function_at(call.offset);
    const std::uint64_t next = call.address + call.size;
    if ((function != nullptr && function->end <= call.end()) || starts_constants(next)) {
      return true;
    }
    if (const std::string_view name = file_.imports().called_by(call); !name.empty()) {
      return import_never_returns(name);
    }
    return call.target && depth_ > 0 &&
           !analysis_.paths_from(*call.target, call.target_is_compressed, {}, depth_ - 1)
                .can_return;
  }

  // They may follow two bytes of padding, for which a trap must not be taken.
  [[nodiscard]] bool starts_constants(std::uint64_t address) const {
    if (literals_.contains(address)) return true;
    if (!literals_.contains((address + 2) / 4 * 4)) return false;
    const std::optional<Instruction> between = file_.decode(address, thumb_);
    return !between || between->flow != Flow::trap;
  }

  bool calls_runtime(const Instruction& call) {
    if (!file_.imports().called_by(call).empty()) return true;
    const auto offset = call.target ? file_.offset_at(*call.target) : std::nullopt;
    if (!offset) return false;
    const CodeFile::Site& site = file_.site(*offset, call.target_is_compressed);
    return site.in_runtime || site.maybe_in_runtime;
  }

  NoReturnAnalysis& analysis_;
  CodeFile& file_;
  bool thumb_;
  Waypoint waypoint_;
  unsigned depth_;
  std::optional<Instruction> fatal_call_;
  std::vector<std::uint64_t> pending_;
  std::set<std::uint64_t> literals_;  // The constants among the code that have been loaded so far.
  unsigned calls_ = 0;
  unsigned ends_in_own_code_ = 0;
};

NoReturnAnalysis::Paths NoReturnAnalysis::paths_from(std::uint64_t entry, bool thumb,
                                                     Waypoint waypoint, unsigned depth) {
  const std::tuple key(entry, waypoint, depth);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  const Paths paths = Walk(*this, thumb, waypoint, depth).from(entry);
  known_.emplace(key, paths);
  return paths;
}

}  // namespace braid::binary
