#include "binary/link_check.hpp"

#include "base/lists.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"

namespace accelup {
namespace {

constexpr size_t listed_per_file = 25;

/// Where an object's symbols are looked up: the global objects and those loaded with it.
struct Scope {
  std::vector<const ElfFile*> files;
  bool is_complete = true;
};

Scope scope_of(const Process& process, ObjectId id) {
  const auto& objects = process.objects();
  // The order decides who serves a symbol but not whether anyone does, so its own
  // dependencies, the likeliest to, go first.
  std::vector<ObjectId> members = process.closure_of(id);
  for (const ObjectId member : process.closure_of(objects[id].group)) add_once(members, member);
  for (ObjectId other = 0; other < objects.size(); ++other) {
    if (objects[other].is_global) add_once(members, other);
  }
  Scope scope;
  for (const ObjectId member : members) {
    if (objects[member].elf != nullptr && member != id) scope.files.push_back(objects[member].elf);
  }
  for (const ObjectId member : process.closure_of(id)) {
    scope.is_complete &= !objects[member].lacks_a_dependency;
  }
  // An underlinked library may count on a sibling that is missing.
  scope.is_complete &= !objects[objects[id].group].lacks_a_dependency;
  return scope;
}

const LoadedObject* provider_of(const Process& process, const VersionNeed& need) {
  const auto id = process.find_loaded(need.file);
  return id && process.objects()[*id].elf != nullptr ? &process.objects()[*id] : nullptr;
}

/// A library with no versions at all draws only a warning from the loader.
bool lacks(const LoadedObject& provider, const VersionNeed& need) {
  const auto& definitions = provider.elf->version_definitions();
  return !definitions.empty() && !has(definitions, need.version);
}

/// Extension modules leave Python's own symbols to an interpreter, which may not be at hand.
bool is_from_python(const Process& process, std::string_view symbol) {
  static const ElfFile::Query start("Py_Initialize");
  return starts_with_any(symbol, {"Py", "_Py"}) &&
         std::ranges::none_of(process.objects(), [](const LoadedObject& object) {
           return object.elf != nullptr && object.elf->defines(start);
         });
}

LinkProblems check_object(const Process& process, ObjectId id,
                          const ProviderGuess& guess_provider) {
  const LoadedObject& object = process.objects()[id];
  LinkProblems problems;
  if (object.elf == nullptr || object.is_loader) return problems;
  for (const VersionNeed& need : object.elf->version_needs()) {
    const LoadedObject* provider = provider_of(process, need);
    if (provider != nullptr && !need.is_weak && lacks(*provider, need) &&
        problems.versions.size() < listed_per_file) {
      problems.versions.push_back(
          {std::string(need.version), object.file.path, provider->file.path});
    }
  }

  const Scope scope = scope_of(process, id);
  for (const ElfImport& import : object.elf->imports()) {
    const ElfFile::Query query(import.name,
                               import.version != nullptr ? import.version->version : "");
    if (std::ranges::any_of(scope.files,
                            [&](const ElfFile* file) { return file->defines(query); })) {
      continue;
    }
    MissingSymbol missing{std::string(import.name), std::nullopt, object.file.path, std::nullopt};
    if (import.version != nullptr) {
      const LoadedObject* provider = provider_of(process, *import.version);
      if (provider == nullptr || (lacks(*provider, *import.version) && !import.version->is_weak)) {
        continue;
      }
      missing.version = import.version->version;
      missing.provider = provider->file.path;
    } else {
      missing.provider = guess_provider(import.name);
      if ((!scope.is_complete && !missing.provider) || is_from_python(process, import.name)) {
        continue;
      }
    }
    problems.symbols.push_back(std::move(missing));
    if (problems.symbols.size() == listed_per_file) break;
  }
  return problems;
}

}  // namespace

LinkProblems check_links(const Process& process, ObjectId first,
                         const ProviderGuess& guess_provider) {
  std::vector<LinkProblems> each(process.objects().size() - first);
  for_each_index(each.size(), [&](size_t index) {
    each[index] = check_object(process, first + index, guess_provider);
  });
  LinkProblems all;
  for (LinkProblems& problems : each) {
    append(all.versions, std::move(problems.versions));
    append(all.symbols, std::move(problems.symbols));
  }
  return all;
}

}  // namespace accelup
