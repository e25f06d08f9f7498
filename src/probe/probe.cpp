#include "probe/probe.hpp"

#include "base/encoding.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"

namespace accelup {

Probe::Probe(Host host)
    : host_(std::move(host)), binaries_(*host_.files), architecture_(host_.processor.architecture) {
  if (host_.is_live) return;
  // An image may be for another processor.
  if (const ElfFile* shell = binaries_.elf("/bin/sh")) {
    if (shell->target().machine == elf_aarch64) architecture_ = "aarch64";
    if (shell->target().machine == elf_x86_64) architecture_ = "x86_64";
  }
}

const LibrarySearch& Probe::search_for(const std::string& program) {
  const ElfFile* elf = binaries_.elf(program);
  const ElfTarget target = elf != nullptr ? elf->target() : elf_target_named(architecture_);
  std::string loader = usual_loader_path(target);
  if (elf != nullptr) loader = elf->links().interpreter.value_or(loader);
  const std::string key =
      loader + " " + std::to_string(target.machine) + (target.is_64_bit ? "" : "/32");
  return *searches_.get(
      key, [&] { return std::make_unique<LibrarySearch>(host_, binaries_, target, loader); });
}

std::string Probe::line(const std::string& path) const {
  return std::string(trim(before(files().text(path, 4096), "\n"), {" \t\r\0", 4}));
}

bool Probe::is_populated(const std::string& folder) const {
  return !files().names_in(folder).empty();
}

std::vector<std::string> Probe::list_or_note(const std::string& folder) {
  auto names = files().list(folder);
  if (!names && names.error() != IoError::not_found) {
    note_unreadable(describe(names.error(), folder));
  }
  return std::move(names).value_or({});
}

std::string Probe::text_or_note(const std::string& path, size_t limit) {
  auto bytes = files().read(path, limit);
  if (!bytes && bytes.error() != IoError::not_found) note_unreadable(describe(bytes.error(), path));
  return decode_text(std::move(bytes).value_or({}));
}

void Probe::note_unreadable(Message what) {
  const std::scoped_lock lock(mutex_);
  add_once(unreadable_, std::move(what));
}

std::vector<Message> Probe::unreadable() const {
  const std::scoped_lock lock(mutex_);
  auto sorted = unreadable_;
  std::ranges::sort(sorted, {}, &Message::arguments);  // Threads noted them in any order.
  return sorted;
}

}  // namespace accelup
