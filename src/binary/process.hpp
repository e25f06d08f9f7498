#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/loading.hpp"
#include "binary/library_search.hpp"

namespace accelup {

/// An object's place in its process's load order.
using ObjectId = size_t;

/// A file in a process.
struct LoadedObject {
  const Binary* binary = nullptr;
  const ElfFile* elf = nullptr;  ///< Null for a program that is no ELF file.
  LibraryFile file;
  std::vector<std::string> names;  ///< All that it answers to.
  std::string origin;
  std::shared_ptr<const SearchPath> rpath, runpath;
  std::optional<ObjectId> loaded_by;  ///< Whose RPATH it inherits.
  std::vector<ObjectId> dependencies;
  ObjectId group = 0;  ///< The object whose loading brought it in.
  bool is_global = false;
  bool lacks_a_dependency = false;
  bool is_loader = false;
};

/// How one `dlopen` is made.
struct Opening {
  ObjectId caller = 0;
  Phase phase = Phase::start;
  bool is_global = false;
  /// Whether the caller shrugs off a failure, so that it is not worth recording.
  bool is_optional = false;
};

/// A model of one process's loaded objects under glibc. Nothing is run or loaded.
/// Unlike the real loader it goes on past a missing library, to show all that is wrong.
/// Copy it to try something out.
class Process {
 public:
  static constexpr ObjectId program = 0;
  /// Says for which names it is worth finding the copies that lose.
  using HiddenFilter = std::function<bool(std::string_view name)>;

  /// Starts a program, or a library as `ldd` would. Any other path, such as an empty one, gives
  /// a process with nothing in it but the preloads.
  Process(const LibrarySearch& search, const std::string& path, HiddenFilter wants_hidden);

  /// Opens the first of `names` that can be found; the request is recorded under `label`.
  std::optional<ObjectId> open_any(const std::vector<std::string>& names, const std::string& label,
                                   const Opening& how);
  std::optional<ObjectId> open(const std::string& name, const Opening& how = {});

  [[nodiscard]] const LibrarySearch& search() const { return *search_; }
  [[nodiscard]] const std::vector<LoadedObject>& objects() const { return objects_; }
  [[nodiscard]] const std::vector<Library>& requests() const { return requests_; }
  [[nodiscard]] const std::vector<Message>& remarks() const { return remarks_; }
  [[nodiscard]] std::optional<ObjectId> find_loaded(std::string_view name) const;
  /// An object and all that it links, breadth first.
  [[nodiscard]] std::vector<ObjectId> closure_of(ObjectId root) const;

 private:
  struct Answer {
    std::optional<ObjectId> object;
    Library request;
    bool is_news = true;  ///< False if a loaded object served.
  };

  Answer resolve(const std::string& name, ObjectId caller, std::optional<ObjectId> inherit_from);
  [[nodiscard]] SearchOrder order_for(ObjectId caller) const;
  void note_copies_behind(ObjectId loaded, const std::string& name, ObjectId caller);
  ObjectId add_object(const std::string& opened_as, const Binary& binary,
                      std::optional<ObjectId> loaded_by);
  void add_loader();
  void load_preloads(bool is_secure);
  void load_dependencies(ObjectId first, Phase phase);
  void record(Answer answer, Phase phase);

  const LibrarySearch* search_;
  HiddenFilter wants_hidden_;
  std::shared_ptr<const SearchPath> library_path_;
  std::vector<LoadedObject> objects_;
  std::vector<Library> requests_;
  std::vector<Message> remarks_;
};

}  // namespace accelup
