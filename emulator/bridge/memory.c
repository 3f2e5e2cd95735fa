/* The guest's address space. */

#include "probes.h"
#include "qemu_headers.h"

enum { page_size = 4096 };

static struct rcu_head* deferred_frees;

static int protection_of(int flags) {
  /* QEMU clears PAGE_WRITE on pages whose code it has translated, but keeps PAGE_WRITE_ORG. */
  return (flags & PAGE_READ ? PROT_READ : 0) | (flags & PAGE_WRITE_ORG ? PROT_WRITE : 0) |
         (flags & PAGE_EXEC ? PROT_EXEC : 0);
}

/* The guest's memory is far from where the kernel puts the emulator's own, so the two never
 * interleave. A 32-bit guest's 4 GiB start at a high host address, not at 0, because firmware is
 * often linked below the lowest address that the host allows. As under Linux, nothing lies just
 * above the stack, so an access beyond it faults. */
#if TARGET_ABI_BITS == 64
const struct BridgeLayout bridge_layout = {0x300000000000, 0x3f0000000000, 0x400000000000,
                                           0x500000000000, 0};
#elif defined(TARGET_MIPS) /* The upper half is the kernel's. */
const struct BridgeLayout bridge_layout = {0x400000, 0x24000000, 0x28000000, 0x7fff0000,
                                           0x400000000000};
#else
const struct BridgeLayout bridge_layout = {0x400000, 0x3c000000, 0x40000000, 0xffff0000,
                                           0x400000000000};
#endif

void* bridge_host_address(uint64_t address) { return (void*)(address + bridge_layout.on_host); }

uint64_t bridge_guest_address(const void* host) { return (uintptr_t)host - bridge_layout.on_host; }

static bool fits(uint64_t number) { return number == (abi_ulong)number; }

static int flags_at(uint64_t address) {
  return fits(address) ? page_get_flags((abi_ulong)address) : 0;
}

bool bridge_can_access(uint64_t address, uint64_t size, int protection) {
  QEMU_BUILD_BUG_ON(PROT_READ != PAGE_READ || PROT_WRITE != PAGE_WRITE || PROT_EXEC != PAGE_EXEC);
  return size == 0 || (fits(address | size) &&
                       access_ok_untagged(protection, (abi_ulong)address, (abi_ulong)size));
}

/* A check for PAGE_WRITE would unprotect translated pages. One for PAGE_WRITE_ORG does not. */
static bool all_have(uint64_t address, uint64_t size, int flags) {
  return fits(address | size) && guest_range_valid_untagged((abi_ulong)address, (abi_ulong)size) &&
         page_check_range((abi_ulong)address, (abi_ulong)size, flags);
}

uint64_t bridge_accessible(uint64_t address, uint64_t size, int protection) {
  const int flags = protection == PROT_WRITE ? PAGE_WRITE_ORG : PAGE_READ;
  if (size == 0 || all_have(address, size, flags)) return size;
  uint64_t good = 0;
  for (uint64_t bad = size; bad - good > 1;) {
    const uint64_t middle = good + (bad - good) / 2;
    *(all_have(address, middle, flags) ? &good : &bad) = middle;
  }
  return good;
}

bool bridge_is_mapped(uint64_t address) { return (flags_at(address) & PAGE_VALID) != 0; }

bool bridge_is_uniform(uint64_t start, uint64_t size) {
  const int compared = PAGE_VALID | PAGE_READ | PAGE_WRITE_ORG | PAGE_EXEC;
  const int flags = flags_at(start) & compared;
  return all_have(start, size, flags) && (flags_at(start + size - 1) & compared) == flags;
}

/* Pages that have been read since they were mapped, each by its last address. */
static uint64_t read_before[256];

void bridge_note_mapped(uint64_t start, uint64_t size) {
  for (size_t index = 0; index < ARRAY_SIZE(read_before); ++index) {
    if (read_before[index] - start < size) read_before[index] = 0;
  }
}

/* A page past the end of a mapped file looks readable, but raises SIGBUS. musl's loader leaves such
 * pages between a library's code and its data. */
size_t bridge_try_read(void* buffer, uint64_t address, size_t size) {
  uint64_t* const known = &read_before[address / page_size % ARRAY_SIZE(read_before)];
  const uint64_t last = address | (page_size - 1);
  if (*known != last && !bridge_peek(buffer, address, 1)) return 0;
  *known = last;

  const uint64_t in_page = MIN(size, page_size - address % page_size);
  const uint64_t next = address + in_page;
  const bool more = in_page < size && (flags_at(next) & PAGE_READ);
  if (more && !(flags_at(next) & PAGE_ANON)) {
    const struct iovec local = {buffer, size};
    const struct iovec remote = {bridge_host_address(address), size};
    return (size_t)MAX(process_vm_readv(getpid(), &local, 1, &remote, 1, 0), 0);
  }
  memcpy(buffer, bridge_host_address(address), more ? size : in_page);
  return more ? size : in_page;
}

const char* bridge_string(uint64_t address) { return lock_user_string((abi_ulong)address); }

int bridge_protection(uint64_t address) { return protection_of(flags_at(address)); }

/* An entry is good only in the generation that made it. */
static uint64_t generation = 1;

void bridge_forget_protections(void) { ++generation; }

int bridge_cached_protection(uint64_t address) {
  static struct {
    uint64_t page;
    uint64_t generation;
    int protection;
  } known[256];
  const uint64_t page = address / page_size;
  __auto_type entry = &known[page % ARRAY_SIZE(known)];
  if (entry->page != page || entry->generation != generation) {
    entry->page = page;
    entry->protection = bridge_protection(address);
    entry->generation = generation;
  }
  return entry->protection;
}

bool bridge_holds_translated_code(uint64_t address) {
  return (flags_at(address) & (PAGE_WRITE | PAGE_WRITE_ORG)) == PAGE_WRITE_ORG;
}

bool bridge_is_plain_memory(uint64_t start, uint64_t size) {
  return page_check_range((abi_ulong)start, (abi_ulong)size,
                          PAGE_ANON | PAGE_READ | PAGE_WRITE_ORG) &&
         !(flags_at(start) & PAGE_EXEC);
}

uint64_t bridge_find_free_range(uint64_t lowest, uint64_t size) {
  if (!fits(size)) return UINT64_MAX;
  const abi_ulong found = page_find_range_empty((abi_ulong)lowest, (abi_ulong)GUEST_ADDR_MAX,
                                                (abi_ulong)size, page_size);
  return found == (abi_ulong)-1 ? UINT64_MAX : found;
}

uint64_t bridge_program_break(void) { return *(abi_ulong*)braid_export_brk(); }

struct RegionVisitor {
  void* context;
  void (*visit)(void* context, uint64_t start, uint64_t end, int protection);
};

static int visit_region(void* data, target_ulong start, target_ulong end, unsigned long flags) {
  const struct RegionVisitor* visitor = data;
  visitor->visit(visitor->context, start, (uint64_t)start + (target_ulong)(end - start),
                 protection_of((int)flags));
  return 0;
}

void bridge_each_region(void* context, void (*visit)(void* context, uint64_t start, uint64_t end,
                                                     int protection)) {
  walk_memory_regions(&(struct RegionVisitor){context, visit}, visit_region);
}

bool bridge_map_anonymous(uint64_t start, uint64_t size) {
  return bridge_map_fixed(start, size, PROT_READ | PROT_WRITE);
}

bool bridge_map_fixed(uint64_t start, uint64_t size, int protection) {
  bridge_forget_protections();
  return fits(start | size) && target_mmap((abi_ulong)start, (abi_ulong)size, protection,
                                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != -1;
}

void bridge_share_file(uint64_t start, uint64_t size, int fd, uint64_t offset) {
  const bool atomic = bridge_use_atomics(true); /* Or else QEMU would discard all its code. */
  target_mmap((abi_ulong)start, (abi_ulong)size, bridge_protection(start), MAP_SHARED | MAP_FIXED,
              fd, (off_t)offset);
  bridge_use_atomics(atomic);
}

uint64_t bridge_reserve(uint64_t hint, uint64_t size) {
  if (!fits(hint | size)) return UINT64_MAX;
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | (hint != 0 ? MAP_FIXED_NOREPLACE : 0);
  const abi_long start = target_mmap((abi_ulong)hint, (abi_ulong)size, PROT_NONE, flags, -1, 0);
  return start == -1 ? UINT64_MAX : (abi_ulong)start;
}

static void set_flags(uint64_t start, uint64_t size, int flags) {
  page_set_flags((abi_ulong)start, (abi_ulong)(start + size - 1), flags);
}

/* Lifts the write protection that QEMU gives to pages whose code it has translated. */
static int flags_without_code(uint64_t start, uint64_t size) {
  const int flags = flags_at(start);
  if (flags & PAGE_EXEC) bridge_invalidate_code(start, size);
  if (!(flags & PAGE_EXEC) || !(flags & PAGE_WRITE_ORG)) return flags;
  mprotect(bridge_host_address(start), size, PROT_READ | PROT_WRITE);
  set_flags(start, size, flags | PAGE_WRITE);
  return flags | PAGE_WRITE;
}

bool bridge_extend(uint64_t start, uint64_t size) {
  const uint64_t last = start - page_size;
  const int flags = flags_without_code(last, page_size);
  munmap(bridge_host_address(start), size);
  if (mremap(bridge_host_address(last), page_size, page_size + size, 0) == MAP_FAILED) return false;
  set_flags(start, size, flags | PAGE_RESET);
  return true;
}

/* mremap fails on a range that spans several host mappings, so such a range is halved. The upper
 * half moves first, because only its growth can be refused. */
bool bridge_move_on_host(void* from, size_t size, void* to, size_t new_size, int flags) {
  if (mremap(from, size, new_size, MREMAP_MAYMOVE | MREMAP_FIXED | flags, to) == to) return true;
  const size_t half = size / 2 / page_size * page_size;
  return errno == EFAULT && half > 0 &&
         bridge_move_on_host((char*)from + half, size - half, (char*)to + half, new_size - half,
                             flags) &&
         bridge_move_on_host(from, half, to, half, flags);
}

bool bridge_move(uint64_t from, uint64_t size, uint64_t to, uint64_t new_size, bool unmaps) {
  const int flags = flags_without_code(from, size);
  if (!bridge_move_on_host(bridge_host_address(from), size, bridge_host_address(to), new_size,
                           unmaps ? 0 : MREMAP_DONTUNMAP)) {
    return false;
  }
  set_flags(to, new_size, flags | PAGE_RESET);
  if (!unmaps) return true;
  set_flags(from, size, 0);
  if (reserved_va) bridge_give_back(from, size);
  return true;
}

int bridge_page_flags(uint64_t address) { return flags_at(address); }

void bridge_reset_page_flags(uint64_t start, uint64_t size, int flags) {
  mmap_lock();
  set_flags(start, size, flags | PAGE_RESET | (flags & PAGE_WRITE_ORG ? PAGE_WRITE : 0));
  mmap_unlock();
}

void bridge_unmap(uint64_t start, uint64_t size) {
  bridge_forget_protections();
  target_munmap((abi_ulong)start, (abi_ulong)size);
}

int bridge_give_back(uint64_t start, uint64_t size) {
  void* const host = bridge_host_address(start);
  if (!reserved_va) return munmap(host, size);
  const int flags = MAP_FIXED | MAP_ANONYMOUS | MAP_PRIVATE | MAP_NORESERVE;
  return mmap(host, size, PROT_NONE, flags, -1, 0) == host ? 0 : -1;
}

void bridge_invalidate_code(uint64_t start, uint64_t size) {
  mmap_lock();
  tb_invalidate_phys_range(start, start + size - 1);
  mmap_unlock();
}

void bridge_lock_memory(void) { mmap_lock(); }

void bridge_unlock_memory(void) { mmap_unlock(); }

void braid_hook_defer_free(struct rcu_head* node) {
  node->next = __atomic_exchange_n(&deferred_frees, node, __ATOMIC_RELAXED);
}

/* Runs QEMU's deferred RCU frees. It is safe only with one thread, and outside QEMU's own code. */
void bridge_free_deferred(void) {
  while (deferred_frees != NULL) {
    struct rcu_head* node = deferred_frees;
    deferred_frees = node->next;
    node->func(node);
  }
}
