// Preloaded into a program, prints the most bytes that it had allocated at once.
// Resident size would not do: it counts the binaries that accelup maps but does not allocate.
#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
// These are glibc's names for its own allocator.
void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* block, size_t size);
void __libc_free(void* block);

static atomic_long live;
static atomic_long peak;

static void* counted(void* block) {
  const long now = live += (long)malloc_usable_size(block);
  long seen = peak;
  while (now > seen && !atomic_compare_exchange_weak(&peak, &seen, now)) {
  }
  return block;
}

void* malloc(size_t size) { return counted(__libc_malloc(size)); }

void* calloc(size_t count, size_t size) { return counted(__libc_calloc(count, size)); }

void* realloc(void* block, size_t size) {
  live -= (long)malloc_usable_size(block);
  return counted(__libc_realloc(block, size));
}

void free(void* block) {
  live -= (long)malloc_usable_size(block);
  __libc_free(block);
}
// NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)

__attribute__((destructor)) static void report(void) {
  fprintf(stderr, "peak heap: %ld\n", (long)peak);
}
