/* The guest's address space. */

#include "qemu_headers.h"

static struct rcu_head* deferred_frees;

static int protection_of(int flags) {
  /* QEMU takes PAGE_WRITE from pages whose code it has translated. */
  return (flags & PAGE_READ ? PROT_READ : 0) | (flags & PAGE_WRITE_ORG ? PROT_WRITE : 0) |
         (flags & PAGE_EXEC ? PROT_EXEC : 0);
}

void* bridge_host_address(uint64_t address) { return g2h_untagged(address); }

uint64_t bridge_guest_address(const void* host) { return h2g_nocheck(host); }

bool bridge_can_access(uint64_t address, uint64_t size, int protection) {
  QEMU_BUILD_BUG_ON(PROT_READ != PAGE_READ || PROT_WRITE != PAGE_WRITE || PROT_EXEC != PAGE_EXEC);
  return size == 0 || access_ok_untagged(protection, address, size);
}

size_t bridge_try_read(void* buffer, uint64_t address, size_t size) {
  /* The next page may be past the end of a mapped file, which looks readable but raises SIGBUS. */
  const uint64_t in_page = MIN(size, TARGET_PAGE_SIZE - address % TARGET_PAGE_SIZE);
  const uint64_t next = address + in_page;
  const bool more = in_page < size && (page_get_flags(next) & PAGE_READ);
  if (more && !(page_get_flags(next) & PAGE_ANON)) {
    const struct iovec local = {buffer, size};
    const struct iovec remote = {g2h_untagged(address), size};
    return (size_t)MAX(process_vm_readv(getpid(), &local, 1, &remote, 1, 0), 0);
  }
  memcpy(buffer, g2h_untagged(address), more ? size : in_page);
  return more ? size : in_page;
}

const char* bridge_string(uint64_t address) { return lock_user_string(address); }

int bridge_protection(uint64_t address) { return protection_of(page_get_flags(address)); }

bool bridge_holds_translated_code(uint64_t address) {
  return (page_get_flags(address) & (PAGE_WRITE | PAGE_WRITE_ORG)) == PAGE_WRITE_ORG;
}

bool bridge_is_plain_memory(uint64_t start, uint64_t size) {
  return page_check_range(start, size, PAGE_ANON | PAGE_READ | PAGE_WRITE_ORG) &&
         !(page_get_flags(start) & PAGE_EXEC);
}

uint64_t bridge_find_free_range(uint64_t lowest, uint64_t size) {
  return page_find_range_empty(lowest, GUEST_ADDR_MAX, size, TARGET_PAGE_SIZE);
}

uint64_t bridge_program_break(void) { return *(abi_ulong*)braid_export_brk(); }

struct RegionVisitor {
  void* context;
  void (*visit)(void* context, uint64_t start, uint64_t end, int protection);
};

static int visit_region(void* data, target_ulong start, target_ulong end, unsigned long flags) {
  const struct RegionVisitor* visitor = data;
  visitor->visit(visitor->context, start, end, protection_of((int)flags));
  return 0;
}

void bridge_each_region(void* context, void (*visit)(void* context, uint64_t start, uint64_t end,
                                                     int protection)) {
  walk_memory_regions(&(struct RegionVisitor){context, visit}, visit_region);
}

bool bridge_map_anonymous(uint64_t start, uint64_t size) {
  return target_mmap(start, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
                     -1, 0) != -1;
}

void bridge_protect(uint64_t start, uint64_t size, int protection) {
  target_mprotect(start, size, protection);
}

void bridge_unmap(uint64_t start, uint64_t size) { target_munmap(start, size); }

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
