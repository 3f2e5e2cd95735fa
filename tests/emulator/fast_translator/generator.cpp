#include "generator.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include <braid/emulator/native/decoder/instruction.hpp>

namespace braid::test {
namespace {

using runtime::native::all_flags;
using runtime::native::Instruction;

constexpr std::size_t data_size = 4096;
constexpr std::size_t data_to_code = 2 * data_size;
constexpr std::size_t rsp = 4;
constexpr std::size_t rbp = 5;
constexpr int deepest = 3;

// Their results are approximate, or undefined, as is the NaN that a dot product passes on. MXCSR
// shows a flag for denormal operands, which TCG lacks.
bool is_exempt(const ZydisDisassembledInstruction& decoded) {
  const std::string_view name = ZydisMnemonicGetString(decoded.info.mnemonic);
  const auto has = [&](std::string_view part) { return name.find(part) != name.npos; };
  const bool is_narrow = decoded.info.operand_width == 16;
  return has("rcp") || has("rsqrt") || has("dpp") || has("mxcsr") ||
         (is_narrow && (name == "bswap" || name == "shld" || name == "shrd"));
}

// The sequences need these two, to reach their stack and their data.
bool names_rsp_or_rbp(const ZydisDisassembledInstruction& decoded) {
  return std::ranges::any_of(std::span(decoded.operands).first(decoded.info.operand_count),
                             [](const ZydisDecodedOperand& each) {
                               if (each.type != ZYDIS_OPERAND_TYPE_REGISTER) return false;
                               const auto whole = ZydisRegisterGetLargestEnclosing(
                                   ZYDIS_MACHINE_MODE_LONG_64, each.reg.value);
                               return whole == ZYDIS_REGISTER_RSP || whole == ZYDIS_REGISTER_RBP;
                             });
}

// A shift's carry is undefined if the count is large.
std::uint32_t undefined_flags(const ZydisDecodedInstruction& decoded) {
  const bool is_shift =
      decoded.meta.category == ZYDIS_CATEGORY_SHIFT && decoded.cpu_flags->modified != 0;
  return (decoded.cpu_flags->undefined | (is_shift ? ZYDIS_CPUFLAG_CF | ZYDIS_CPUFLAG_OF : 0)) &
         all_flags;
}

// A 32-bit scan of zero may or may not clear the upper half of its destination.
std::optional<std::size_t> half_undefined_register(const ZydisDisassembledInstruction& decoded) {
  const ZydisMnemonic mnemonic = decoded.info.mnemonic;
  const bool scans = mnemonic == ZYDIS_MNEMONIC_BSF || mnemonic == ZYDIS_MNEMONIC_BSR;
  if (!scans || decoded.info.operand_width != 32) return std::nullopt;
  return decoded.operands[0].reg.value - ZYDIS_REGISTER_EAX;
}

std::size_t memory_size(const ZydisDisassembledInstruction& decoded) {
  const auto operands = std::span(decoded.operands).first(decoded.info.operand_count);
  const auto found =
      std::ranges::find(operands, ZYDIS_OPERAND_TYPE_MEMORY, &ZydisDecodedOperand::type);
  return found != operands.end() ? found->size / 8U : 0;
}

std::optional<ZydisDisassembledInstruction> disassembled(ByteView bytes, std::size_t offset = 0) {
  ZydisDisassembledInstruction decoded;
  const ZyanStatus status = ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, offset, bytes.data(),
                                                  bytes.size(), &decoded);
  return ZYAN_SUCCESS(status) ? std::optional(decoded) : std::nullopt;
}

}  // namespace

Generator::Generator(std::uint64_t seed) : random_(seed) { collect_samples(); }

void Generator::add_vex_prefix(std::size_t map, bool is_high) {
  const std::size_t unused = random_.one_in(2) ? 0x78 : 0;
  if (random_.one_in(4)) {
    add({0xc5, random_.byte() | unused});
  } else {
    add({0xc4, (random_.byte() & 0xc0U) | (is_high ? 0 : 0x20) | map, random_.byte() | unused});
  }
}

void Generator::add_legacy_prefixes(std::size_t map, bool is_high) {
  if (random_.one_in(2)) add({random_.pick(std::array{0x66U, 0x66U, 0xf2U, 0xf3U})});
  if (is_high || random_.one_in(2)) add({0x40 | (random_.byte() & 0x0eU) | (is_high ? 1 : 0)});
  if (map > 0) add({0x0f});
  if (map > 1) add({map == 2 ? 0x38U : 0x3aU});
}

Bytes Generator::random_encoding() {
  code.clear();
  if (random_.one_in(8)) add({random_.pick(std::array{0x64U, 0xf0U})});
  const bool has_memory = random_.one_in(2);
  const bool is_high = random_.one_in(has_memory ? 4 : 2);
  const std::size_t map = random_.below(4);
  random_.one_in(2) ? add_vex_prefix(map, is_high) : add_legacy_prefixes(map, is_high);
  add({random_.byte()});

  // The scratch register, r11, comes often.
  const std::size_t reg = (random_.one_in(4) ? 3 : random_.below(8)) << 3;
  if (!has_memory) {
    add({0xc0 | reg | (random_.one_in(4) ? 3 : random_.below(8))});
  } else if (random_.one_in(2)) {
    add({reg | 5, 0, 0, 0, 0});
  } else {
    add({0x40 | reg | (is_high ? 3 : rbp), random_.byte() & 0xe0U});
  }
  for (int count = 0; count < 8; ++count)
    add({random_.one_in(2) ? random_.byte() : random_.below(9)});
  return std::exchange(code, {});
}

void Generator::collect_samples() {
  std::map<ZydisMnemonic, std::size_t> places;
  for (int attempt = 0; attempt < 300'000; ++attempt) {
    Bytes bytes = random_encoding();
    const std::optional<Instruction> instruction = runtime::native::decode(bytes, 0);
    using enum Instruction::Kind;
    if (!instruction || (instruction->kind != ordinary && instruction->kind != nothing)) continue;
    // To the disassembler, some that do nothing are malformed ones of MPX.
    const std::optional<ZydisDisassembledInstruction> known = disassembled(bytes);
    if (!known) continue;
    const ZydisDisassembledInstruction& decoded = *known;
    if (is_exempt(decoded) || names_rsp_or_rbp(decoded)) continue;

    const ZydisDecodedInstruction& info = decoded.info;
    const auto [place, is_new] = places.try_emplace(info.mnemonic, samples_.size());
    if (is_new) samples_.emplace_back();
    if (is_new && info.meta.isa_ext == ZYDIS_ISA_EXT_BASE) general_.push_back(place->second);
    bytes.resize(info.length);
    samples_[place->second].push_back(
        {bytes, instruction->relative_operand ? info.raw.disp.offset : 0U, memory_size(decoded),
         info.raw.modrm.mod == 1 && info.raw.modrm.rm == 3, undefined_flags(info),
         half_undefined_register(decoded)});
  }
}

void Generator::add(std::initializer_list<std::size_t> bytes) {
  for (const std::size_t byte : bytes) code.push_back(static_cast<std::uint8_t>(byte));
}

void Generator::add_number(std::size_t value) {
  add({value, value >> 8, value >> 16, value >> 24});
}

std::size_t Generator::add_forward(std::initializer_list<std::size_t> opcode) {
  add(opcode);
  add_number(0);
  return code.size();
}

void Generator::land(std::size_t end_of_jump) {
  const auto distance = static_cast<std::uint32_t>(code.size() - end_of_jump);
  std::memcpy(&code[end_of_jump - sizeof distance], &distance, sizeof distance);
}

std::size_t Generator::free_register() {
  const std::size_t number =
      random_.one_in(3) ? random_.pick(std::array{1U, 11U}) : random_.below(16);
  return number == rsp || number == rbp ? 0 : number;
}

// Undefined flags are replaced at once, after the others have been put into memory.
void Generator::add_instruction() {
  const std::size_t mnemonic =
      random_.one_in(2) ? random_.pick(general_) : random_.below(samples_.size());
  const Sample& sample = random_.pick(samples_[mnemonic]);
  if (sample.is_based_on_r11) add({0x49, 0x89, 0xeb});  // mov r11, rbp
  const std::size_t start = code.size();
  code.insert(code.end(), sample.bytes.begin(), sample.bytes.end());
  if (sample.displacement != 0) {
    // A load that is too wide faults at the end of the data.
    const std::size_t place = random_.one_in(3)
                                  ? data_size - sample.memory_size
                                  : 32 * random_.below(16) + (random_.one_in(4) ? 1 : 0);
    const auto distance = static_cast<std::uint32_t>(place - data_to_code - code.size());
    std::memcpy(&code[start + sample.displacement], &distance, sizeof distance);
  }
  if (const auto number = sample.half_undefined_register)
    add({0x40 | *number / 8 * 5, 0x89, 0xc0 | *number % 8 * 9});  // mov, to itself
  if (sample.undefined_flags == 0) return;
  constexpr std::array<std::pair<std::uint32_t, std::size_t>, 5> conditions = {
      {{ZYDIS_CPUFLAG_OF, 0},
       {ZYDIS_CPUFLAG_CF, 2},
       {ZYDIS_CPUFLAG_ZF, 4},
       {ZYDIS_CPUFLAG_SF, 8},
       {ZYDIS_CPUFLAG_PF, 10}}};
  for (const auto& [flag, condition] : conditions) {
    if ((sample.undefined_flags & flag) == 0) add({0x0f, 0x90 | condition, 0x45, random_.byte()});
  }
  add({0x48, 0x39, 0xc0 | random_.below(64)});  // cmp
}

// Each depth has a counter of its own, where no other instruction writes.
void Generator::add_loop(int depth) {
  const std::size_t counter = 512 + 4 * static_cast<std::size_t>(depth);
  add({0xc7, 0x85});
  add_number(counter);
  add_number(depth == 0 && random_.one_in(4) ? 1100 : random_.between(1, 4));
  const std::size_t head = code.size();
  add_statements(depth + 1);
  add({0xff, 0x8d});  // dec
  add_number(counter);
  add({0x0f, 0x85});
  add_number(head - code.size() - 4);
}

void Generator::add_function(int depth) {
  std::size_t entry = 0;
  if (random_.one_in(2)) {
    entry = add_forward({0xe8});
  } else {
    const std::size_t holder = free_register();
    entry = add_forward({0x48 | holder / 8 << 2, 0x8d, holder % 8 << 3 | 5});  // lea
    add({0x40 | holder / 8, 0xff, 0xd0 | holder % 8});
  }
  add_statements(deepest);
  const std::size_t over = add_forward({0xe9});
  land(entry);
  add_statements(depth + 1);
  add({0xc3});
  land(over);
}

void Generator::add_string_instruction() {
  add({0x48, 0x8d, 0x75, random_.byte(), 0x48, 0x8d, 0x7d, random_.byte()});  // lea rsi; lea rdi
  const bool is_wide = random_.one_in(2);
  add({0xb9});
  add_number(random_.below(is_wide ? 40 : 380));
  add({0xf3, is_wide ? 0x48U : 0x40U, random_.pick(std::array{0xa4U, 0xaaU}) | (is_wide ? 1 : 0)});
}

void Generator::add_statements(int depth) {
  for (std::size_t count = random_.between(depth == 0 ? 3 : 0, depth == 0 ? 8 : 3); count > 0;
       --count) {
    const std::size_t holder = free_register();
    switch (depth == deepest ? deepest + 9 : random_.below(16)) {
      case 0:
        add_loop(depth);
        break;
      case 1:
      case 2:
        add_function(depth);
        break;
      case 3:
      case 4: {
        const std::size_t over = add_forward({0x0f, 0x80 | random_.below(16)});
        add_statements(depth + 1);
        land(over);
        break;
      }
      case 5: {
        const std::size_t target = add_forward({0x48 | holder / 8 << 2, 0x8d, holder % 8 << 3 | 5});
        add({0x40 | holder / 8, 0xff, 0xe0 | holder % 8});
        land(target);
        break;
      }
      case 6:
        add({0xe0 | random_.below(4), 1, 0xf5});  // A loop or a jrcxz, over a cmc.
        break;
      case 7:
        add_string_instruction();
        break;
      case 8:
        add({0x40 | holder / 8, 0x50 | holder % 8});  // push
        add_statements(depth + 1);
        add({0x40 | holder / 8, 0x58 | random_.below(4)});  // pop
        break;
      default:
        add_instruction();
    }
  }
}

std::size_t Generator::add_sequence() {
  const std::size_t start = code.size();
  add_statements(0);
  add({0x0f, 0x0b});
  return start;
}

std::string Generator::disassemble(std::size_t offset) const {
  std::string text;
  for (;;) {
    const auto decoded = disassembled(ByteView(code).subspan(offset), offset).value();
    text += fmt::format("{:x}  {}\n", offset, decoded.text);
    if (decoded.info.mnemonic == ZYDIS_MNEMONIC_UD2) return text;
    offset += decoded.info.length;
  }
}

}  // namespace braid::test
