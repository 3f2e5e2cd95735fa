/* The guest's address space. */

#include "qemu_headers.h"

enum { page_size = 4096 };

static struct rcu_head* deferred_frees;

static int protection_of(int flags) {
  /* QEMU takes PAGE_WRITE from pages whose code it has translated. */
  return (flags & PAGE_READ ? PROT_READ : 0) | (flags & PAGE_WRITE_ORG ? PROT_WRITE : 0) |
         (flags & PAGE_EXEC ? PROT_EXEC : 0);
}

/* Far from where the kernel puts the emulator's own memory, so the two never interleave. A 32-bit
 * guest has its 4 GiB elsewhere, even if it could have them at 0: firmware is often linked below
 * the lowest address that the host allows. */
#if TARGET_ABI_BITS == 64
const struct BridgeLayout bridge_layout = {0x300000000000, 0x400000000000, 0x500000000000, 0};
#else
const struct BridgeLayout bridge_layout = {0x400000, 0x40000000, 0xffff0000, 0x400000000000};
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

size_t bridge_try_read(void* buffer, uint64_t address, size_t size) {
  /* The next page may be past the end of a mapped file, which looks readable but raises SIGBUS. */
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
  return target_mmap((abi_ulong)start, (abi_ulong)size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != -1;
}

void bridge_protect(uint64_t start, uint64_t size, int protection) {
  target_mprotect((abi_ulong)start, (abi_ulong)size, protection);
}

void bridge_unmap(uint64_t start, uint64_t size) {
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

/* Only with one thread, and outside QEMU's code, so that nothing can still be reading them. */
void bridge_free_deferred(void) {
  while (deferred_frees != NULL) {
    struct rcu_head* node = deferred_frees;
    deferred_frees = node->next;
    node->func(node);
  }
}
