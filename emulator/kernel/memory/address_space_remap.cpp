// mremap. QEMU's own moves a mapping that Linux would leave in place, and fails on one that is in
// several pieces on the host, as watching, pooling and huge pages leave them.
#include <braid/emulator/kernel/memory/address_space.hpp>

namespace braid::runtime {
namespace {

constexpr std::uint64_t largest_size = std::uint64_t{1} << 47;

bool is_valid(Pages from, Pages to, std::uint64_t flags) {
  constexpr std::uint64_t forcing = MREMAP_FIXED | MREMAP_DONTUNMAP;
  if ((flags & ~(forcing | MREMAP_MAYMOVE)) != 0 || from.start % page_size != 0 || to.empty()) {
    return false;
  }
  if ((flags & forcing) != 0 && (flags & MREMAP_MAYMOVE) == 0) return false;
  if ((flags & MREMAP_DONTUNMAP) != 0 && from.size() != to.size()) return false;
  return (flags & MREMAP_FIXED) == 0 || (to.start % page_size == 0 && (from & to).empty());
}

}  // namespace

Result AddressSpace::mremap(const Syscall& call) {
  const auto [start, old_size, new_size, flags, new_start, unused] = call.args;
  if (old_size == 0) return call.pass_on();  // It asks for a second view of shared memory.
  if (std::max(old_size, new_size) > largest_size) return -EINVAL;
  const bool fixed = (flags & MREMAP_FIXED) != 0;
  Pages from{start, start + page_ceiling(old_size)};
  const Address place = fixed ? new_start : start;
  const Pages to{place, place + page_ceiling(new_size)};
  if (!is_valid(from, to, flags)) return -EINVAL;

  const MemoryLock lock;
  const bool must_move = fixed || (flags & MREMAP_DONTUNMAP) != 0;
  const bool grows = to.size() > from.size();
  if (!bridge_is_mapped(start) ||
      ((grows || must_move) && !bridge_is_uniform(start, std::min(from.size(), to.size())))) {
    return -EFAULT;
  }
  if (grows && !may_grow(to.size() - from.size())) return -ENOMEM;
  if (to.size() < from.size()) {
    const Pages tail{start + to.size(), from.end};
    before_unmapping(tail);
    bridge_unmap(tail.start, tail.size());
    from.end = tail.start;
  }
  if (must_move)
    return move(from, fixed ? Answer(new_start) : std::nullopt, to.size(),
                !(flags & MREMAP_DONTUNMAP));
  if (!grows) return static_cast<Result>(start);

  // Linux places mappings from the top down, so one has free room after it only where the program
  // has made some. Here the newest always has, and a stale pointer to it would go unnoticed.
  const bool may_move = (flags & MREMAP_MAYMOVE) != 0;
  const Pages added{from.end, to.end};
  if (may_move && !vacated_.first_gap(added).empty()) {
    const Result moved = move(from, std::nullopt, to.size(), true);
    return failed(moved) ? grow_in_place(from, added) : moved;
  }
  const Result grown = grow_in_place(from, added);
  return failed(grown) && may_move ? move(from, std::nullopt, to.size(), true) : grown;
}

Result AddressSpace::grow_in_place(Pages pages, Pages added) {
  if (bridge_find_free_range(added.start, added.size()) != added.start) return -ENOMEM;
  snapshot_.detach({pages.end - page_size, pages.end});
  if (bridge_reserve(added.start, added.size()) != added.start) return -ENOMEM;
  if (!bridge_extend(added.start, added.size())) {
    bridge_unmap(added.start, added.size());
    return -ENOMEM;
  }
  note_grown(added);
  return static_cast<Result>(pages.start);
}

Result AddressSpace::move(Pages from, std::optional<Address> place, std::uint64_t size,
                          bool unmaps) {
  if (place) {
    before_unmapping({*place, *place + size});
    if (!bridge_map_fixed(*place, size, PROT_NONE)) return -EINVAL;
  } else if (unmaps && pool_.enabled() && size < PagePool::largest_kept &&
             bridge_is_plain_memory(from.start, from.size())) {
    return move_by_copying(from, size);
  }
  snapshot_.detach(from);
  const Address to = place ? *place : bridge_reserve(0, size);
  if (to == ~Address{0}) return -ENOMEM;
  if (!bridge_move(from.start, from.size(), to, size, unmaps)) {
    const int error = errno;
    bridge_unmap(to, size);
    return -error;
  }
  if (unmaps) {
    snapshot_.note_unmapped(from);
    huge_pages_.note_unmapped(from);
    modules_.note_unmapped(from);
  }
  modules_.note_protected({to, to + size}, bridge_protection(to));
  note_grown({to + from.size(), to + size});
  return static_cast<Result>(to);
}

// That is quicker for small mappings, because the pages of both come from the pool and return to
// it.
Result AddressSpace::move_by_copying(Pages from, std::uint64_t size) {
  const Address to = place(0, size);
  if (bridge_find_free_range(to, size) != to || !bridge_map_anonymous(to, size)) return -ENOMEM;
  copy_to_new_pages(to, from.start, from.size());
  bridge_unmap(from.start, from.size());
  return static_cast<Result>(to);
}

void AddressSpace::note_grown(Pages added) {
  if (!added.empty() && bridge_is_plain_memory(added.start, added.size())) {
    huge_pages_.note_mapped(added, PROT_WRITE);
  }
}

}  // namespace braid::runtime
