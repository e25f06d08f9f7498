#include "binary/elf.hpp"

#include "fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace accelup;
  const std::string_view bytes = fuzz::view_of(data, size);
  const auto elf = ElfFile::parse({bytes, nullptr});
  if (!elf) return 0;
  fuzz::require(elf->target() == elf_target_of(bytes));

  const ElfLinks& links = elf->links();
  for (const auto& text : {links.interpreter, links.soname, links.rpath, links.runpath}) {
    fuzz::require_inside(text.value_or(""), bytes);
  }
  for (const std::string_view name : links.needed) fuzz::require_inside(name, bytes);
  for (const std::string_view name : elf->version_definitions()) fuzz::require_inside(name, bytes);
  for (const VersionNeed& need : elf->version_needs()) {
    fuzz::require_inside(need.file, bytes);
    fuzz::require_inside(need.version, bytes);
  }
  for (const ElfImport& import : elf->imports()) {
    const std::string_view version = import.version != nullptr ? import.version->version : "";
    fuzz::require_inside(import.name, bytes);
    (void)elf->defines(ElfFile::Query(import.name, version));
  }
  // The seeds define these two.
  (void)elf->defines(ElfFile::Query("function", "V1"));
  fuzz::require_inside(elf->data_of("constant"), bytes);
  fuzz::require_inside(elf->constants(), bytes);
  fuzz::require(elf->symbol_count() <= size);
  (void)elf->section(".nv_fatbin");
  return 0;
}
