#include "binary/process.hpp"

#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"

namespace accelup {
namespace {

// Large frameworks load a few hundred.
constexpr size_t request_limit = 4096;

}  // namespace

Process::Process(const LibrarySearch& search, const std::string& path, HiddenFilter wants_hidden)
    : search_(&search), wants_hidden_(std::move(wants_hidden)) {
  const Host& host = search.host();
  const Binary& binary = search.binaries().open(path);
  // The kernel tells a program its real path, while a library keeps the one it was opened by.
  const bool is_executable = binary.elf && binary.elf->is_executable();
  add_object(is_executable ? host.files->resolved(path) : path, binary, std::nullopt);
  objects_[program].file.path = path;
  if (is_executable && !binary.elf->links().interpreter) return;  // Statically linked.

  const bool is_secure =
      is_executable && binary.info.is_setuid() && binary.info.owner != host.user.id;
  if (is_secure) remarks_.push_back(msg("loader.setuid"));
  library_path_ = std::make_shared<SearchPath>(
      search.parse(is_secure ? "" : host.variable("LD_LIBRARY_PATH").value_or(""), ":;",
                   objects_[program].origin));
  add_loader();
  load_preloads(is_secure);
  load_dependencies(program, Phase::start);
  for (LoadedObject& object : objects_) object.is_global = true;
}

void Process::add_loader() {
  const std::string& path = search_->loader().path();
  const SearchOutcome outcome = search_->find_at(path);
  const ElfFile* program_elf = objects_[program].elf;
  Library request;
  request.name = path::name(path);
  request.needed_by = objects_[program].file.path;
  if (outcome.hits.empty()) {
    request.damage = outcome.damage;
    if (program_elf != nullptr && program_elf->links().interpreter) requests_.push_back(request);
    return;
  }
  const Hit& hit = outcome.hits.front();
  if (hit.binary == objects_[program].binary) return;
  objects_[add_object(path, *hit.binary, std::nullopt)].is_loader = true;
  request.found = hit.candidate;
  request.found->via = Via::interpreter;
  requests_.push_back(request);
  if (contains(path, "ld-musl")) remarks_.push_back(msg("loader.musl"));
}

void Process::load_preloads(bool is_secure) {
  const Host& host = search_->host();
  const auto preload = [&](std::string_view name, const std::string& source) {
    Answer answer = resolve(std::string(name), program, program);
    if (!answer.object) {
      remarks_.push_back(
          msg("loader.preload_ignored", {{"name", std::string(name)}, {"source", source}}));
    } else if (answer.is_news && answer.request.found) {
      answer.request.found = {answer.request.found->file, Via::preload, std::string(name), 0};
      record(std::move(answer), Phase::start);
    }
  };
  const std::string variable = is_secure ? "" : host.variable("LD_PRELOAD").value_or("");
  for (const std::string_view name : split(variable, " :")) preload(name, "LD_PRELOAD");
  const std::string file = host.files->text("/etc/ld.so.preload", 65536);
  for (const std::string_view line : split(file, "\n")) {
    for (const std::string_view name : split(before(line, "#"), " \t:")) {
      preload(name, "/etc/ld.so.preload");
    }
  }
}

ObjectId Process::add_object(const std::string& opened_as, const Binary& binary,
                             std::optional<ObjectId> loaded_by) {
  LoadedObject object;
  object.binary = &binary;
  object.file = search_->describe_file(opened_as, binary);
  object.names = {opened_as};
  object.origin = path::parent(opened_as);
  object.loaded_by = loaded_by;
  object.group = loaded_by ? objects_[*loaded_by].group : objects_.size();
  if (binary.elf) {
    object.elf = &*binary.elf;
    const ElfLinks& links = object.elf->links();
    if (links.soname) object.names.emplace_back(*links.soname);
    if (links.rpath) {
      object.rpath = std::make_shared<SearchPath>(search_->parse(*links.rpath, ":", object.origin));
    }
    if (links.runpath) {
      object.runpath =
          std::make_shared<SearchPath>(search_->parse(*links.runpath, ":", object.origin));
    }
  }
  objects_.push_back(std::move(object));
  return objects_.size() - 1;
}

std::optional<ObjectId> Process::find_loaded(std::string_view name) const {
  for (ObjectId id = 0; id < objects_.size(); ++id) {
    if (has(objects_[id].names, name)) return id;
  }
  return std::nullopt;
}

SearchOrder Process::order_for(ObjectId caller) const {
  const LoadedObject& object = objects_[caller];
  SearchOrder order{{},
                    library_path_.get(),
                    object.runpath.get(),
                    object.elf != nullptr && object.elf->links().skips_default_folders};
  // A RUNPATH switches off every RPATH, inherited ones too, but only for its own object's needs.
  if (object.runpath) return order;
  for (std::optional<ObjectId> id = caller; id; id = objects_[*id].loaded_by) {
    order.rpaths.push_back(objects_[*id].rpath.get());
  }
  add_once(order.rpaths, objects_[program].rpath.get());
  return order;
}

Process::Answer Process::resolve(const std::string& name, ObjectId caller,
                                 std::optional<ObjectId> inherit_from) {
  Answer answer;
  answer.request.name = name;
  answer.request.needed_by = objects_[caller].file.path;
  const bool is_path = contains(name, "/");
  const std::string wanted = is_path ? search_->expand(name, objects_[caller].origin) : name;
  if (const auto loaded = find_loaded(wanted)) {
    if (!is_path && wants_hidden_(name)) note_copies_behind(*loaded, name, caller);
    return {loaded, {}, false};
  }

  SearchOutcome outcome = is_path ? search_->find_at(wanted)
                                  : search_->find(name, order_for(caller), wants_hidden_(name));
  answer.request.passed_over = std::move(outcome.passed_over);
  answer.request.damage = std::move(outcome.damage);
  if (outcome.hits.empty()) return answer;

  const Hit& hit = outcome.hits.front();
  for (ObjectId id = 0; id < objects_.size() && !answer.object; ++id) {
    // The loader reuses a file that it has open under another name.
    if (objects_[id].elf != nullptr &&
        objects_[id].binary->info.identity == hit.binary->info.identity) {
      answer.object = id;
      answer.is_news = false;
    }
  }
  if (!answer.object) answer.object = add_object(hit.opened_as, *hit.binary, inherit_from);
  add_once(objects_[*answer.object].names, wanted);
  answer.request.found = hit.candidate;
  for (size_t index = 1; index < outcome.hits.size(); ++index) {
    answer.request.hidden.push_back(outcome.hits[index].candidate);
  }
  return answer;
}

/// A loaded object also hides whatever a later caller's own search would have found.
void Process::note_copies_behind(ObjectId loaded, const std::string& name, ObjectId caller) {
  const LoadedObject& object = objects_[loaded];
  Library* request = first_where(requests_, [&](const Library& library) {
    return library.found && library.found->file.path == object.file.path;
  });
  if (request == nullptr) return;
  for (Hit& hit : search_->find(name, order_for(caller), true).hits) {
    const auto is_listed = [&](const Candidate& other) {
      return other.file.real_path == hit.candidate.file.real_path;
    };
    if (hit.binary->info.identity != object.binary->info.identity &&
        std::ranges::none_of(request->hidden, is_listed)) {
      request->hidden.push_back(std::move(hit.candidate));
    }
  }
}

void Process::record(Answer answer, Phase phase) {
  const auto is_same_failure = [&](const Library& library) {
    return !library.found && library.name == answer.request.name;
  };
  if (!answer.is_news || (!answer.object && std::ranges::any_of(requests_, is_same_failure))) {
    return;
  }
  answer.request.phase = phase;
  requests_.push_back(std::move(answer.request));
}

/// New objects join the end of the list, which makes the walk breadth first, as the loader's is.
void Process::load_dependencies(ObjectId first, Phase phase) {
  for (ObjectId id = first; id < objects_.size(); ++id) {
    if (objects_[id].elf == nullptr) continue;
    for (const std::string_view name : objects_[id].elf->links().needed) {
      if (requests_.size() >= request_limit) {
        add_once(remarks_, msg("loader.too_many", {{"limit", std::to_string(request_limit)}}));
        objects_[id].lacks_a_dependency = true;
        break;
      }
      Answer answer = resolve(search_->expand(name, objects_[id].origin), id, id);
      if (answer.object) {
        add_once(objects_[id].dependencies, *answer.object);
      } else {
        objects_[id].lacks_a_dependency = true;
      }
      record(std::move(answer), phase);
    }
  }
}

std::optional<ObjectId> Process::open_any(const std::vector<std::string>& names,
                                          const std::string& label, const Opening& how) {
  const ObjectId first_new = objects_.size();
  Answer answer;
  for (const std::string& name : names) {
    // An opened object does not inherit its caller's RPATH, although the caller's finds it.
    Answer attempt = resolve(name, how.caller, std::nullopt);
    if (attempt.object || !answer.request.damage) answer = std::move(attempt);
    if (answer.object) break;
  }
  const auto opened = answer.object;
  answer.request.name = label;
  answer.request.is_opened = true;
  if (opened || !how.is_optional) record(std::move(answer), how.phase);
  if (!opened) return std::nullopt;
  load_dependencies(first_new, how.phase);
  if (how.is_global) {
    for (const ObjectId id : closure_of(*opened)) objects_[id].is_global = true;
  }
  return opened;
}

std::optional<ObjectId> Process::open(const std::string& name, const Opening& how) {
  return open_any({name}, path::name(name), how);
}

std::vector<ObjectId> Process::closure_of(ObjectId root) const {
  std::vector<ObjectId> closure{root};
  std::vector<bool> is_listed(objects_.size());
  is_listed[root] = true;
  for (size_t next = 0; next < closure.size(); ++next) {
    for (const ObjectId dependency : objects_[closure[next]].dependencies) {
      if (!is_listed[dependency]) closure.push_back(dependency);
      is_listed[dependency] = true;
    }
  }
  return closure;
}

}  // namespace accelup
