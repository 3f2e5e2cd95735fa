#include <braid/emulator/snapshot/translation_log.hpp>

#include <system_error>

#include <braid/binary/elf/elf_file.hpp>
#include <braid/emulator/bridge/programs.h>
#include <braid/emulator/runtime.hpp>

namespace braid::runtime {
namespace {

using protocol::Translation;

constexpr Address longest_instruction = 16;

BridgeBlock for_bridge(const Translation::Block& block) {
  return {block.pc, block.base, block.flags, block.variant};
}

void require_for_borrowing(bool done) {
  if (!done) throw std::system_error(errno, std::generic_category(), "cannot map code to warm it");
}

}  // namespace

TranslationLog::TranslationLog(Runtime& runtime)
    : runtime_(runtime), channel_(runtime.channel), modules_(runtime.modules) {}

void TranslationLog::snapshot() { family_ = runtime_.process.slot; }

void TranslationLog::report(Translation translation) {
  if (!reporting_) return;
  if (translation.kind == Translation::Kind::block ||
      translation.kind == Translation::Kind::fragment)
    ++channel_.blocks_translated;
  auto& log = channel_.translations;
  if (log.claimed.load(std::memory_order_relaxed) >= log.items.size()) return;
  if (!name_mapping(translation.to)) return;
  if (translation.from.pc != 0 && !name_mapping(translation.from)) return;
  translation.family = family_;
  translation.space = modules_.space();
  if (Translation* record = log.claim()) *record = translation;
}

// Returns false for a block that could not be learnt. That includes the tracer's blocks in a
// borrowed file, which depend on what the loader has written to the file's other pages.
bool TranslationLog::name_mapping(Translation::Block& block) {
  const Modules::Mapping& code = modules_.mapping_at(block.pc);
  if (!code.can_lie_dormant) return modules_.space() == 0;
  if (runtime_.tracer.following()) return false;

  auto& named = channel_.code_mappings;
  const auto known = named.filled();
  const auto found = std::ranges::find_if(known, [&](const protocol::CodeMapping& each) {
    return each.start == code.pages.start && each.end == code.pages.end &&
           each.file_start == code.file_start && each.version == code.version;
  });
  protocol::CodeMapping* mapping = found != known.end() ? &*found : named.claim();
  if (mapping == nullptr) return false;
  if (found == known.end()) {
    *mapping = {code.pages.start, code.pages.end, code.file_start, code.version, code.covered, {}};
    mapping->path.set(code.path);
  }
  block.mapping = static_cast<std::uint32_t>(mapping - named.items.data()) + 1;
  return true;
}

void TranslationLog::clear() {
  channel_.translations.claimed = 0;
  channel_.code_mappings.claimed = 0;
  ++channel_.translation_round;
}

void TranslationLog::warm_up() {
  if (std::exchange(round_, channel_.translation_round) != round_) learnt_ = 0;
  const auto all = channel_.translations.filled();
  std::vector<Translation> news;
  std::ranges::copy_if(all.subspan(std::min(std::exchange(learnt_, all.size()), all.size())),
                       std::back_inserter(news),
                       [&](const Translation& each) { return each.family == family_; });
  if (news.empty()) return;

  // Processes that ran together have reported in turns.
  std::ranges::stable_sort(news, {}, &Translation::space);
  for (const Translation& each : news) {
    if (each.space != modules_.space()) {
      give_back();
      modules_.enter_space(each.space);
    }
    learn(each);
  }
  give_back();
  modules_.enter_space(0);
  bridge_free_deferred();
}

void TranslationLog::learn(const Translation& done) {
  using enum Translation::Kind;
  if (!is_in_place(done.to) || (done.from.pc != 0 && !is_in_place(done.from))) return;
  if (done.kind == block) {
    bridge_warm_block(for_bridge(done.to));
  } else if (done.kind == fragment) {
    bridge_warm_fragment({done.from.pc, done.to.pc, static_cast<std::uint8_t>(done.jump_key),
                          static_cast<std::uint8_t>(done.jump_key >> 8), done.jump_key >> 16 != 0});
  } else if (done.kind == indirect_jump) {
    bridge_warm_indirect_jump(done.from.pc, done.jump_key, for_bridge(done.to));
  } else {
    bridge_warm_exit(for_bridge(done.from), done.kind == second_exit ? 1 : 0, for_bridge(done.to));
  }
}

// The snapshot's own code belongs to the first code space, and must be translated in no other.
bool TranslationLog::is_in_place(const Translation::Block& block) {
  if (block.mapping == 0) return modules_.space() == 0;
  const auto named = channel_.code_mappings.filled();
  if (block.mapping > named.size()) return false;
  const auto [place, is_new] = borrowed_.try_emplace(block.mapping);
  if (is_new) place->second = borrow(protocol::CodeMapping(named[block.mapping - 1]));
  return place->second.contains(block.pc) && place->second.contains(block.pc + longest_instruction);
}

// Returns the pages that now hold the file's code, if any do.
Pages TranslationLog::borrow(const protocol::CodeMapping& wanted) {
  const UniqueFd file = binary::open_regular_file(wanted.path.get());
  const std::uint64_t offset = wanted.start - wanted.file_start;
  const Pages pages = modules_.pages_to_learn(wanted, file.get());
  if (pages.empty()) return {};
  set_aside(pages);
  require_for_borrowing(mmap(host_bytes(pages.start), pages.size(), PROT_READ,
                             MAP_PRIVATE | MAP_FIXED, file.get(),
                             static_cast<off_t>(offset)) != MAP_FAILED);
  modules_.keep_code([&] { bridge_mark_as_code(pages.start, pages.size()); });
  const MemoryLock lock;
  modules_.note_mapped(pages, PROT_READ | PROT_EXEC, file.get(), offset);
  runtime_.find_sites(pages, file.get(), offset);
  return pages;
}

void TranslationLog::set_aside(Pages pages) {
  for (const Region& region : guest_regions()) {
    const Pages both = region & pages;
    if (both.empty()) continue;
    set_aside_.push_back({Stash(both), bridge_page_flags(both.start)});
    require_for_borrowing(set_aside_.back().stash.take(Stash::Leaves::hole));
  }
}

void TranslationLog::give_back() {
  modules_.keep_code([&] {
    for (const auto& [number, pages] : borrowed_) {
      if (pages.empty()) continue;
      bridge_give_back(pages.start, pages.size());
      bridge_set_page_flags(pages.start, pages.size(), 0);
    }
    for (auto& [stash, flags] : set_aside_) {
      require_for_borrowing(stash.give_back());
      bridge_set_page_flags(stash.pages().start, stash.pages().size(), flags);
    }
  });
  modules_.end_borrowing();
  borrowed_.clear();
  set_aside_.clear();
}

}  // namespace braid::runtime
