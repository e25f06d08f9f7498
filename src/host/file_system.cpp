#include "host/file_system.hpp"

#include "base/encoding.hpp"
#include "base/path.hpp"

namespace accelup {
namespace {

Message reason_for(IoError error) {
  switch (error) {
    case IoError::not_found: return msg("io.not_found");
    case IoError::denied:
    case IoError::forbidden: return msg("io.denied");
    case IoError::link_loop: return msg("io.link_loop");
    case IoError::is_folder: return msg("io.is_folder");
    case IoError::not_regular: return msg("io.not_regular");
    case IoError::too_large: return msg("io.too_large");
    case IoError::failed: break;
  }
  return msg("io.failed");
}

}  // namespace

Message describe(IoError error, const std::string& path) {
  return msg("io.unreadable", {{"path", path}}).because(reason_for(error));
}

IoResult<std::vector<std::string>> FileSystem::list(const std::string& path) const {
  return list_matching(path, "", "");
}

bool FileSystem::exists(const std::string& path) const { return static_cast<bool>(stat(path)); }

bool FileSystem::is_file(const std::string& path) const {
  const auto info = stat(path);
  return info && info->type == FileType::regular;
}

bool FileSystem::is_folder(const std::string& path) const {
  const auto info = stat(path);
  return info && info->type == FileType::folder;
}

std::string FileSystem::text(const std::string& path, size_t limit) const {
  return decode_text(read(path, limit).value_or({}));
}

std::vector<std::string> FileSystem::names_in(const std::string& folder) const {
  return list(folder).value_or({});
}

std::vector<std::string> FileSystem::matching(const std::string& folder, std::string_view prefix,
                                              std::string_view suffix) const {
  auto paths = list_matching(folder, prefix, suffix).value_or({});
  for (std::string& name : paths) name = path::join(folder, name);
  return paths;
}

std::string FileSystem::resolved(const std::string& path) const {
  return real_path(path).value_or(path);
}

}  // namespace accelup
