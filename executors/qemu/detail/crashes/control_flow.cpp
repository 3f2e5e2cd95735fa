#include <braid/executors/qemu/detail/crashes/control_flow.hpp>

#include <set>

namespace braid::detail {
namespace {

constexpr std::size_t most_instructions = 2000;

bool import_never_returns(std::string_view name) {
  constexpr std::array names = {"abort",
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
  return std::ranges::find(names, name) != names.end() ||
         (name.starts_with("_ZSt") && name.find("__throw_") != std::string_view::npos);
}

}  // namespace

class ControlFlow::Walk {
 public:
  Walk(ControlFlow& flow, bool thumb, Waypoint waypoint, unsigned depth)
      : flow_(flow), file_(flow.file_), thumb_(thumb), waypoint_(waypoint), depth_(depth) {
    if (waypoint.is_fatal_call) fatal_call_ = flow.decode(waypoint.address, thumb);
  }

  Paths from(std::uint64_t entry) {
    std::set<std::uint64_t> seen;
    for (pending_ = {entry}; !pending_.empty();) {
      const std::uint64_t address = pending_.back();
      pending_.pop_back();
      if (!seen.insert(address).second) continue;
      const std::optional<Instruction> instruction = flow_.decode(address, thumb_);
      if (!instruction || seen.size() > most_instructions || !follow(*instruction)) return {};
    }
    return {false, seen.contains(waypoint_.address), calls_, ends_in_own_code_};
  }

 private:
  // False if the function can return from here.
  bool follow(const Instruction& instruction) {
    if (instruction.literal_end != 0) literals_.insert(instruction.literal_begin);
    if (instruction.flow == Flow::leave) return false;
    if (instruction.flow == Flow::jump && !follow_jump(instruction)) return false;
    if (instruction.flow == Flow::call) ++calls_;
    const bool is_last = instruction.flow == Flow::call && never_returns(instruction);
    if (is_last && !calls_runtime(instruction)) ++ends_in_own_code_;
    if (instruction.conditional || instruction.flow == Flow::next ||
        (instruction.flow == Flow::call && !is_last)) {
      pending_.push_back(instruction.address + instruction.size);
    }
    return true;
  }

  bool follow_jump(const Instruction& jump) {
    if (const std::string_view name = flow_.imported_by(jump); !name.empty()) {
      return import_never_returns(name);
    }
    if (jump.target) {
      pending_.push_back(*jump.target);
      return true;
    }
    // While the frame stands, it is a switch and no tail call. That may lead anywhere in the
    // function.
    const std::optional<FrameRule>& rule = file_.site(jump.offset, thumb_).rule;
    const Function* function = file_.function_at(jump.offset);
    const auto word = static_cast<std::int64_t>(file_.image().word_size());
    if (!rule || rule->caller_sp.offset <= word || function == nullptr) return false;
    for (std::uint32_t offset = function->begin; offset < function->end;) {
      const auto instruction = flow_.decode(jump.address + offset - jump.offset, thumb_);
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
    // The compiler knew as much if it has put no code after the call.
    const Function* function = file_.function_at(call.offset);
    const std::uint64_t next = call.address + call.size;
    if ((function != nullptr && function->end <= call.end()) || literals_.contains(next) ||
        literals_.contains((next + 2) / 4 * 4)) {
      return true;
    }
    if (const std::string_view name = flow_.imported_by(call); !name.empty()) {
      return import_never_returns(name);
    }
    return call.target && depth_ > 0 &&
           !flow_.paths_from(*call.target, enters_thumb(call), {}, depth_ - 1).can_return;
  }

  bool calls_runtime(const Instruction& call) {
    if (!flow_.imported_by(call).empty()) return true;
    const auto offset = call.target ? file_.image().offset_at(*call.target) : std::nullopt;
    if (!offset) return false;
    const CodeFile::Site& site = file_.site(*offset, enters_thumb(call));
    return site.in_runtime || site.maybe_in_runtime;
  }

  ControlFlow& flow_;
  CodeFile& file_;
  bool thumb_;
  Waypoint waypoint_;
  unsigned depth_;
  std::optional<Instruction> fatal_call_;
  std::vector<std::uint64_t> pending_;
  std::set<std::uint64_t> literals_;  // The constants among ARM code that have been loaded so far.
  unsigned calls_ = 0;
  unsigned ends_in_own_code_ = 0;
};

std::optional<Instruction> ControlFlow::decode(std::uint64_t address, bool thumb) {
  const std::optional<InstructionSet> set = file_.image().instruction_set();
  return set ? decoder_.decode(address, thumb ? InstructionSet::thumb : *set) : std::nullopt;
}

std::string_view ControlFlow::imported_by(const Instruction& instruction) const {
  if (instruction.target) return imports_.behind_stub(*instruction.target);
  return instruction.slot ? imports_.in_slot(*instruction.slot) : std::string_view();
}

bool ControlFlow::enters_thumb(const Instruction& call) {
  return (call.set == InstructionSet::thumb) != call.mnemonic.starts_with("blx");
}

ControlFlow::Paths ControlFlow::paths_from(std::uint64_t entry, bool thumb, Waypoint waypoint,
                                           unsigned depth) {
  const std::tuple key(entry, waypoint, depth);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  const Paths paths = Walk(*this, thumb, waypoint, depth).from(entry);
  known_.emplace(key, paths);
  return paths;
}

}  // namespace braid::detail
