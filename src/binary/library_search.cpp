#include "binary/library_search.hpp"

#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"

namespace accelup {
namespace {

constexpr size_t search_path_limit = 1024;

/// The length of `NAME` or `{NAME}` at the start of a text, or 0.
size_t token_length(std::string_view text, std::string_view name) {
  if (text.starts_with('{')) {
    return text.substr(1).starts_with(name) && text.substr(1 + name.size()).starts_with('}')
               ? name.size() + 2
               : 0;
  }
  const bool ends_there = text.size() == name.size() ||
                          (text.size() > name.size() && !is_name_character(text[name.size()]));
  return text.starts_with(name) && ends_there ? name.size() : 0;
}

}  // namespace

/// One search in progress.
class LibrarySearch::Attempt {
 public:
  Attempt(const LibrarySearch& search, bool wants_hidden)
      : search_(search), wants_hidden_(wants_hidden) {}

  [[nodiscard]] bool is_over() const {
    return outcome_.damage || (!outcome_.hits.empty() && !wants_hidden_);
  }
  SearchOutcome take() { return std::move(outcome_); }

  void try_path(const SearchPath* entries, Via via, const std::string& name) {
    if (entries == nullptr) return;
    for (const SearchEntry& entry : *entries) {
      bool has_met_loop = false;
      for (const std::string& place : search_.loader_.places_in(entry.folder)) {
        if (is_over()) return;
        has_met_loop = try_file(path::join(place, name), via, entry) == IoError::link_loop;
      }
      // glibc goes on after "not found" and "denied" alone. Anything else ends this list.
      if (has_met_loop) return;
    }
  }

  std::optional<IoError> try_file(const std::string& path, Via via, const SearchEntry& entry = {}) {
    const Binary& binary = search_.binaries_.open(path);
    if (binary.io_error == IoError::link_loop || binary.io_error == IoError::denied) {
      if (outcome_.hits.empty() && !obstacle_) obstacle_ = naming(path, binary.damage);
      return binary.io_error;
    }
    if (binary.io_error == IoError::not_found) return binary.io_error;
    if (binary.target && binary.target != search_.loader_.target()) {
      if (outcome_.hits.empty()) add_once(outcome_.passed_over, search_.plain_path(path));
    } else if (binary.elf && binary.elf->is_shared_library()) {
      add_hit(path, binary, via, entry);
    } else if (outcome_.hits.empty()) {
      outcome_.damage =
          naming(path, binary.elf ? msg("elf.not_a_library", {{"path", path}}) : binary.damage);
    }
    return std::nullopt;
  }

  /// With nothing found, a file of the right name that would not open is the likely cause.
  void blame_obstacle() {
    if (outcome_.hits.empty() && !outcome_.damage) outcome_.damage = obstacle_;
  }

 private:
  [[nodiscard]] Message naming(const std::string& path, Message damage) const {
    damage.arguments["path"] = search_.plain_path(path);
    return damage;
  }

  void add_hit(const std::string& path, const Binary& binary, Via via, const SearchEntry& entry) {
    const auto is_same = [&](const Hit& hit) {
      return hit.binary->info.identity == binary.info.identity;
    };
    if (std::ranges::any_of(outcome_.hits, is_same)) return;
    outcome_.hits.push_back(
        {path, &binary, {search_.describe_file(path, binary), via, entry.written, entry.position}});
  }

  const LibrarySearch& search_;
  bool wants_hidden_;
  SearchOutcome outcome_;
  std::optional<Message> obstacle_;
};

std::string LibrarySearch::expand(std::string_view text, std::string_view origin) const {
  std::string expanded;
  for (size_t at = text.find('$'); at != std::string_view::npos; at = text.find('$')) {
    expanded += text.substr(0, at);
    text.remove_prefix(at + 1);
    size_t length = 0;
    if (length = token_length(text, "ORIGIN"); length != 0) {
      expanded += origin;
    } else if (length = token_length(text, "LIB"); length != 0) {
      expanded += loader_.library_folder_name();
    } else if (length = token_length(text, "PLATFORM"); length != 0) {
      expanded += loader_.platform();
    } else {
      expanded += '$';
    }
    text.remove_prefix(length);
  }
  return expanded.append(text);
}

SearchPath LibrarySearch::parse(std::string_view list, std::string_view separators,
                                std::string_view origin) const {
  SearchPath entries;
  // An empty list is no list, but an empty entry in one is the working folder.
  if (list.empty()) return entries;
  for (const std::string_view written : split_keeping_empty(list, separators)) {
    if (entries.size() == search_path_limit) break;
    entries.push_back({std::string(written), host_.absolute(expand(written, origin)),
                       static_cast<uint32_t>(entries.size() + 1)});
  }
  return entries;
}

SearchOutcome LibrarySearch::find(const std::string& name, const SearchOrder& order,
                                  bool wants_hidden) const {
  Attempt attempt(*this, wants_hidden);
  for (const SearchPath* rpath : order.rpaths) attempt.try_path(rpath, Via::rpath, name);
  attempt.try_path(order.library_path, Via::ld_library_path, name);
  attempt.try_path(order.runpath, Via::runpath, name);
  if (attempt.is_over()) return attempt.take();

  const auto cached = loader_.cached(name);
  if (!cached.empty() &&
      !(order.skips_default_folders && loader_.is_in_default_folder(cached.front()))) {
    attempt.try_file(cached.front(), Via::cache);
  }
  if (!order.skips_default_folders) {
    SearchPath defaults;
    for (const std::string& folder : loader_.default_folders()) {
      defaults.push_back({folder, folder, 0});
    }
    attempt.try_path(&defaults, Via::default_folder, name);
  }
  attempt.blame_obstacle();
  SearchOutcome outcome = attempt.take();

  // The cache's other entries are never tried, so they can only be hidden copies.
  for (size_t index = 1; wants_hidden && !outcome.hits.empty() && index < cached.size(); ++index) {
    for (Hit& other : find_at(cached[index]).hits) {
      other.candidate.via = Via::cache;
      const auto is_same = [&](const Hit& hit) {
        return hit.binary->info.identity == other.binary->info.identity;
      };
      if (std::ranges::none_of(outcome.hits, is_same)) outcome.hits.push_back(std::move(other));
    }
  }
  return outcome;
}

SearchOutcome LibrarySearch::find_at(const std::string& path) const {
  Attempt attempt(*this, false);
  attempt.try_file(host_.absolute(path), Via::path);
  attempt.blame_obstacle();
  return attempt.take();
}

std::string LibrarySearch::plain_path(const std::string& path) const {
  if (!contains(path, "/../")) return path;
  return path::join(binaries_.files().resolved(path::parent(path)), path::name(path));
}

LibraryFile LibrarySearch::describe_file(const std::string& path, const Binary& binary) const {
  return {.path = plain_path(path),
          .real_path = binaries_.files().resolved(path),
          .size = binary.info.size};
}

}  // namespace accelup
