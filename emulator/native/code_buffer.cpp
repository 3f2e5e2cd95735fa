#include <braid/emulator/native/code_buffer.hpp>

#include <algorithm>

namespace braid::runtime::native {
namespace {

// The buffer's parts, as offsets. The Machine has the first page.
constexpr std::size_t records_start = page_size;
constexpr std::size_t hot_start = 2 << 20;
constexpr std::size_t cold_start = 192 << 20;
constexpr std::size_t tables_start = 256 << 20;
constexpr std::size_t buffer_size = 384 << 20;
constexpr std::size_t room_to_spare = 4 << 20;

bool reaches(const std::uint8_t* buffer, const void* place) {
  const auto offset =
      reinterpret_cast<std::intptr_t>(place) - reinterpret_cast<std::intptr_t>(buffer);
  return offset < INT32_MAX && offset > INT32_MIN + static_cast<std::intptr_t>(buffer_size);
}

}  // namespace

// The kernel puts one mapping beside the last, so it is near both as a rule.
std::unique_ptr<CodeBuffer> CodeBuffer::near(std::span<const std::uint16_t> counters) {
  void* const memory = mmap(nullptr, buffer_size, PROT_READ | PROT_WRITE | PROT_EXEC,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  madvise(memory, buffer_size, MADV_NOHUGEPAGE);
  const auto start = static_cast<Code>(memory);
  if (reaches(start, &counters.front()) && reaches(start, &counters.back()) &&
      reaches(start, __builtin_thread_pointer())) {
    return std::make_unique<CodeBuffer>(start);
  }
  munmap(memory, buffer_size);
  return nullptr;
}

CodeBuffer::CodeBuffer(Code start)
    : hot(start + hot_start),
      cold(start + cold_start),
      start_(start),
      next_table_(reinterpret_cast<Table*>(start + tables_start)) {
  Machine& state = machine();
  state.next_record = state.records = reinterpret_cast<Record*>(start + records_start);
  mprotect(start + hot_start - page_size, page_size, PROT_NONE);  // It ends the records.
  state.leave = braid_native_leave;
  for (std::uint32_t why = 0; why < exits_.size(); ++why) {
    exits_[why] = cold.here();
    if (Exit{why} == Exit::missed) cold.load(Register::rcx, &state.borrowed);
    cold.store(&state.detail, scratch);
    cold.store(&state.exit, why);
    cold.set(scratch, reinterpret_cast<std::uint64_t>(&state));
    cold.jump_through(static_cast<const void*>(&state.leave));
  }
}

CodeBuffer::Table& CodeBuffer::new_table() { return *next_table_++; }

bool CodeBuffer::is_almost_full() const {
  return hot.here() + room_to_spare > start_ + cold_start ||
         cold.here() + room_to_spare > start_ + tables_start ||
         reinterpret_cast<Code>(next_table_) + room_to_spare > start_ + buffer_size;
}

void CodeBuffer::note_origin(Origin origin) {
  const auto offset = static_cast<std::uint32_t>(hot.here() - start_);
  const bool follows_from_last = !marks_.empty() && marks_.back().borrowed == origin.borrowed &&
                                 marks_.back().pc + (offset - marks_.back().offset) == origin.pc;
  if (!follows_from_last) marks_.push_back({origin.pc, offset, origin.borrowed});
}

std::optional<CodeBuffer::Origin> CodeBuffer::origin_of(const std::uint8_t* instruction) const {
  const auto offset =
      reinterpret_cast<std::uintptr_t>(instruction) - reinterpret_cast<std::uintptr_t>(start_);
  const auto after = std::ranges::upper_bound(marks_, offset, {}, &Mark::offset);
  if (offset >= cold_start || after == marks_.begin()) return std::nullopt;
  const Mark& mark = after[-1];
  return Origin{mark.pc + (offset - mark.offset), mark.borrowed};
}

}  // namespace braid::runtime::native
