#include <sys/utsname.h>

#include "host/system.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace accelup {

#ifdef __x86_64__

namespace {

struct Registers {
  unsigned a = 0, b = 0, c = 0, d = 0;
};

Registers cpuid(unsigned leaf) {
  Registers found;
  __get_cpuid_count(leaf, 0, &found.a, &found.b, &found.c, &found.d);
  return found;
}

/// Which register sets the kernel saves: without that a feature cannot be used.
unsigned saved_state() {
  unsigned low = 0;
  unsigned high = 0;
  asm("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

}  // namespace

// The levels are those of the x86-64 psABI. The platform and `avx512_1` follow glibc, which gives
// them to Intel's processors alone.
Processor current_processor() {
  const bool is_intel = cpuid(0).b == signature_INTEL_ebx;
  const unsigned basic = cpuid(1).c;
  const unsigned extended = cpuid(7).b;
  const unsigned amd_defined = cpuid(0x80000001).c;
  const unsigned state = has_all(basic, bit_OSXSAVE) ? saved_state() : 0;

  const bool v2 =
      has_all(amd_defined, bit_LAHF_LM) &&
      has_all(basic, bit_CMPXCHG16B | bit_POPCNT | bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2);
  const bool v3 = v2 && has_all(state, 0x6) && has_all(amd_defined, bit_LZCNT) &&
                  has_all(basic, bit_AVX | bit_F16C | bit_FMA | bit_MOVBE) &&
                  has_all(extended, bit_AVX2 | bit_BMI | bit_BMI2);
  const bool v4 =
      v3 && has_all(state, 0xE0) &&
      has_all(extended, bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL);

  Processor processor{"x86_64", is_intel && v3 ? "haswell" : "x86_64", {}, {}};
  if (v4) processor.levels.emplace_back("x86-64-v4");
  if (v3) processor.levels.emplace_back("x86-64-v3");
  if (v2) processor.levels.emplace_back("x86-64-v2");
  if (is_intel && v4) processor.capabilities.emplace_back("avx512_1");
  processor.capabilities.emplace_back("x86_64");
  return processor;
}

#else

Processor current_processor() {
  utsname names{};
  ::uname(&names);
  return {names.machine, names.machine, {}, {}};
}

#endif

}  // namespace accelup
