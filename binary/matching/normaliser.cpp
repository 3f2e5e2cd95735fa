#include <braid/binary/matching/normaliser.hpp>

#include <algorithm>
#include <cctype>
#include <charconv>

#include <braid/base/text.hpp>
#include <braid/binary/matching/hashing.hpp>

namespace braid::binary {
namespace {

// Thumb's ".w" says only how far an operand reaches.
std::string_view operation_of(const Instruction& instruction) {
  const std::string_view name = instruction.mnemonic;
  return name.ends_with(".w") ? name.substr(0, name.size() - 2) : name;
}

Condition condition_of(const Instruction& instruction) {
  const std::string_view name = operation_of(instruction);
  if (is_among(name, {"cbz", "tbz"})) return Condition::equal;
  if (is_among(name, {"cbnz", "tbnz"})) return Condition::unequal;
  const std::string_view code =
      name.substr(name.starts_with('j') || name.size() < 2 ? 1 : name.size() - 2);
  if (is_among(code, {"e", "eq"})) return Condition::equal;
  if (code == "ne") return Condition::unequal;
  return is_among(code, {"a", "ae", "g", "ge", "gt", "ns", "hi", "hs", "pl"}) ? Condition::above
                                                                              : Condition::below;
}

bool is_source_file(std::string_view word) {
  const std::string_view name = word.substr(0, word.find_first_of(":(,"));
  const std::size_t dot = name.rfind('.');
  return dot != std::string_view::npos &&
         is_among(name.substr(dot + 1), {"c", "cc", "cpp", "cxx", "h", "hh", "hpp", "rs", "go"});
}

std::string_view next_word(std::string_view& text) {
  const auto in_word = [](unsigned char each) { return std::isalnum(each) != 0; };
  const auto size =
      static_cast<std::size_t>(std::ranges::find_if_not(text, in_word) - text.begin());
  const std::string_view word = text.substr(0, std::max<std::size_t>(size, 1));
  text.remove_prefix(word.size());
  return word;
}

std::uint64_t value_of(std::string_view digits, bool negative) {
  const bool is_hex = digits.starts_with("0x");
  std::uint64_t value = 0;
  std::from_chars(digits.begin() + (is_hex ? 2 : 0), digits.end(), value, is_hex ? 16 : 10);
  return negative ? -value : value;
}

// Rust and Go put no zero after a string, so it would run on into whichever comes next.
bool ends_strings_with_zero(const ElfFile& elf) {
  return !elf.section(".gopclntab") &&
         std::ranges::none_of(elf.segments(), [&](const Segment& each) {
           return each.type == PT_LOAD && contains_any(text_of(each.bytes), {"RUST_BACKTRACE"});
         });
}

}  // namespace

Normaliser::Normaliser(const ModuleFile& file)
    : elf_(file.elf()),
      imports_(file.imports()),
      mips_(file.mips()),
      ends_strings_(ends_strings_with_zero(elf_)) {}

struct Normaliser::Operands {
  std::string form;  // With "r" for each register, and no number.
  std::vector<std::string_view> registers;
  std::vector<std::string_view> pointers;  // The registers within brackets.
  std::vector<std::uint64_t> constants;
  std::uint64_t displacement = 0;
  bool has_memory = false;

  void add_name(std::string_view word, bool in_memory) {
    if (is_among(word, {"byte", "word", "dword", "qword", "xmmword", "ymmword", "ptr", "fs", "gs",
                        "lsl", "lsr", "asr", "sxtw", "uxtw"})) {
      form += word;
    } else {
      form += 'r';
      (in_memory ? pointers : registers).push_back(word);
    }
  }
};

Normaliser::Operands Normaliser::read_operands(const Instruction& instruction) {
  Operands operands;
  bool in_memory = false;
  char sign = '+';
  for (std::string_view rest = instruction.operands; !rest.empty();) {
    const std::string_view word = next_word(rest);
    const auto first = static_cast<unsigned char>(word[0]);
    if (std::isalpha(first) != 0) {
      operands.add_name(word, in_memory);
    } else if (std::isdigit(first) != 0) {
      const std::uint64_t value = value_of(word, sign == '-');
      if (!in_memory) operands.constants.push_back(value);
      if (in_memory && sign != '*') operands.displacement = value;
      sign = '+';
    } else if (first == '[' || first == ']') {
      in_memory = first == '[';
      operands.has_memory = true;
      operands.form += word;
    } else if (first == '-' || first == '*') {
      sign = word[0];
    }
  }
  return operands;
}

bool Normaliser::is_stack_register(std::string_view name) const {
  return name == frame_pointer_ || is_among(name, {"rsp", "esp", "sp"});
}

// Whether the number is an absolute address. Position-independent code holds none.
bool Normaliser::is_fixed_address(std::uint64_t number) const {
  if (elf_.is_position_independent()) return false;
  return std::ranges::any_of(elf_.segments(), [&](const Segment& each) {
    return each.type == PT_LOAD && number - each.in_file.begin <= each.memory_size;
  });
}

// Whether the instruction loads the first half of an address, which means nothing by itself. A
// constant that ARM loads in the same way becomes an operand.
bool Normaliser::starts_address(const Instruction& instruction, Operands& operands) {
  if (operands.registers.empty()) return false;
  std::uint64_t base = operands.constants.empty() ? 0 : operands.constants.front();
  if (instruction.literal_end != 0) {
    base = number_in(elf_.bytes_at(instruction.literal_begin), 0, 4);
    const auto distance = static_cast<std::uint32_t>(instruction.address + base);
    if (is_fixed_address(base) || !elf_.offset_at(distance)) {
      operands = {
          .form = "r", .registers = operands.registers, .pointers = {}, .constants = {base}};
      if (is_fixed_address(base) || base > std::uint64_t{1} << 24) return false;
    }
  } else if (instruction.set == InstructionSet::x86_32) {
    // A call has fetched the program counter, and this adds the distance to the GOT.
    base += instruction.address;
    const std::optional<AddressRange> table = elf_.section(".got.plt");
    const std::optional<AddressRange> eager = elf_.section(".got");
    if (!after_call_ || instruction.mnemonic != "add" ||
        !((table && table->contains(base)) || (eager && eager->contains(base)))) {
      return false;
    }
    got_ = base;
  } else if (instruction.mnemonic != "adrp") {
    return false;
  }
  bases_.insert_or_assign(std::string(operands.registers.front()), base);
  return true;
}

std::optional<std::uint64_t> Normaliser::address_in(const Instruction& instruction,
                                                    const Operands& operands) const {
  constexpr std::uint64_t largest_field = 0x400;
  const auto& [form, registers, pointers, constants, displacement, has_memory] = operands;
  if (!pointers.empty() && !is_stack_register(pointers.front())) {
    if (pointers.front() == "rip") return instruction.address + instruction.size + displacement;
    if (const auto base = bases_.find(pointers.front()); base != bases_.end()) {
      return base->second + displacement;
    }
    // i386 code copies the GOT's address from register to register.
    if (got_ != 0 && displacement + largest_field > 2 * largest_field) return got_ + displacement;
  }
  if (has_memory && is_fixed_address(displacement)) return displacement;
  if (has_memory || instruction.mnemonic != "add" || registers.size() < 2) return std::nullopt;

  const bool adds_pc = registers[1] == "pc";
  const auto base = bases_.find(!adds_pc ? registers[1] : registers[registers.size() > 2 ? 2 : 0]);
  if (base == bases_.end()) return std::nullopt;
  if (!adds_pc)
    return constants.empty() ? std::nullopt : std::optional(base->second + constants[0]);
  const std::uint64_t pc = instruction.address + (instruction.set == InstructionSet::thumb ? 4 : 8);
  return static_cast<std::uint32_t>(base->second + pc);
}

void Normaliser::track_registers(const Instruction& instruction, const Operands& operands) {
  const std::string_view name = operation_of(instruction);
  const auto& registers = operands.registers;
  if (!operands.form.starts_with('r') ||
      starts_with_any(name, {"st", "push", "pop", "cmp", "test"})) {
    return;
  }
  std::string written(registers.front());
  if (written.starts_with('w')) written[0] = 'x';
  bases_.erase(written);
  if (registers.size() == 2 && is_among(name, {"mov", "add"}) && is_stack_register(registers[1]) &&
      is_among(written, {"rbp", "ebp", "r7", "fp", "x29"}) && saved_only_) {
    frame_pointer_ = written;
  }
}

void Normaliser::add_operation(const Instruction& instruction, Operands& operands,
                               Step& step) const {
  const std::string_view name = operation_of(instruction);
  const auto on_stack = [&](std::string_view each) { return is_stack_register(each); };
  const std::optional<std::uint64_t> address = address_in(instruction, operands);
  const bool is_slot = !operands.pointers.empty() && on_stack(operands.pointers.front());
  if (address) add_string(*address, step);
  if (address || is_slot) operands.displacement = 0;
  if ((address && !operands.has_memory) || std::ranges::any_of(operands.registers, on_stack)) {
    operands.constants.clear();
  }
  for (const std::uint64_t constant : operands.constants) {
    if (is_fixed_address(constant)) {
      add_string(constant, step);
    } else if (constant != 0) {
      step.constants = short_hash(hash_of_numbers(step.constants, constant));
    }
  }
  step.compares = starts_with_any(name, {"cmp", "cmn", "ccmp", "test", "tst", "sub", "and"});
  step.divides = name.find("div") != std::string_view::npos;
  step.accesses = operands.has_memory && name != "lea" &&
                  (operands.pointers.size() > 1 || (!address && !is_slot));
  const bool only_moves = starts_with_any(name, {"mov", "lea", "push", "pop", "ld", "st", "xor",
                                                 "endbr", "it", "cdq", "uxt", "sxt"}) ||
                          std::ranges::any_of(operands.registers, on_stack);
  if (only_moves && !step.accesses && step.constants == 0 && step.text == 0) return;
  step.shape = short_hash(
      hash_of_numbers(hash_of_text(name), hash_of_text(operands.form), operands.displacement));
}

void Normaliser::add_string(std::uint64_t address, Step& step) const {
  constexpr std::size_t longest_string = 1024;
  const bool is_variable = std::ranges::any_of(elf_.segments(), [&](const auto& each) {
    return (each.flags & PF_W) != 0 && each.in_file.contains(address);
  });
  if (!ends_strings_ || is_variable || elf_.code_at(address) != nullptr) return;
  std::string_view string = text_of(elf_.bytes_at(address)).substr(0, longest_string);
  const std::size_t end = string.find('\0');
  if (end == 0 || end == std::string_view::npos) return;
  string = string.substr(0, end);

  std::string words;
  for (const std::string& word : split(string, " \t\r\n")) {
    if (printable(word) != word) return;
    if (is_source_file(word)) step.names_source = true;
    if (!is_source_file(word)) words += word + ' ';
  }
  step.is_format = string.find('%') != std::string_view::npos;
  if (!words.empty()) step.text = short_hash(hash_of_text(words));
}

void Normaliser::add_import(const Instruction& instruction, Step& step) const {
  const std::string_view name = imports_.called_by(instruction);
  if (name.empty()) return;
  step.text = short_hash(hash_of_text(name));
  step.names_source = name.starts_with("__assert");
  step.is_final =
      starts_with_any(name, {"__assert", "__stack_chk_fail", "__asan_report", "_ZSt9terminate"}) ||
      is_std_throw(name) ||
      is_among(name, {"abort", "exit", "_exit", "_Exit", "err", "errx", "longjmp", "__longjmp_chk",
                      "__cxa_throw", "__cxa_rethrow", "_Unwind_Resume"});
}

Step Normaliser::normalise(const Instruction& instruction) {
  const std::string_view name = operation_of(instruction);
  Step step{.offset = instruction.offset, .entry = instruction.offset, .flow = instruction.flow};
  step.conditional = instruction.conditional;
  if (step.conditional) step.condition = condition_of(instruction);
  if (instruction.target) step.target = elf_.offset_at(*instruction.target).value_or(0);
  step.is_padding =
      name == "nop" ||
      (is_among(name, {"xchg", "lea", "mov"}) && instruction.set != InstructionSet::x86_64 &&
       is_among(instruction.operands, {"esi, [esi]", "edi, [edi]", "esi, esi"}));

  const bool is_mips = elf_.instruction_set() == InstructionSet::mips;
  if (is_mips) add_mips_operation(instruction, step);
  Operands operands = is_mips ? Operands{} : read_operands(instruction);
  if (step.flow != Flow::next) {
    // Which way a branch is laid out is the compiler's choice.
    if (step.flow == Flow::call || step.flow == Flow::trap) {
      step.shape = short_hash(hash_of_numbers(step.flow));
    }
    step.compares = step.compares || starts_with_any(name, {"cb", "tbz", "tbnz"});
    add_import(instruction, step);
  } else if (!is_mips && !step.is_padding && !starts_address(instruction, operands)) {
    add_operation(instruction, operands, step);
    track_registers(instruction, operands);
  }
  after_call_ = step.flow == Flow::call;
  saved_only_ = saved_only_ && (starts_with_any(name, {"push", "stp", "endbr"}) ||
                                (instruction.set != InstructionSet::x86_64 && step.shape == 0));
  return step;
}

}  // namespace braid::binary
