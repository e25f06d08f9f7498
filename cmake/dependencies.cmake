# Everything is header-only or linked statically. accelup runs where LD_LIBRARY_PATH is broken,
# so it must not depend on any library that the variable could replace.
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

# The release build names a folder that holds only these libraries, to keep the rest of the
# system's headers away from its older C library.
set(ACCELUP_DEPENDENCIES "" CACHE PATH "A folder with include/ and lib/ to look in first")

function(accelup_dependency name header)
  add_library(accelup::${name} INTERFACE IMPORTED GLOBAL)
  find_path(${name}_INCLUDE ${header} HINTS ${ACCELUP_DEPENDENCIES}/include REQUIRED)
  target_include_directories(accelup::${name} INTERFACE ${${name}_INCLUDE})
  if(ARGC GREATER 2)
    find_library(${name}_ARCHIVE lib${ARGV2}.a HINTS ${ACCELUP_DEPENDENCIES}/lib REQUIRED)
    target_link_libraries(accelup::${name} INTERFACE ${${name}_ARCHIVE})
  endif()
endfunction()

accelup_dependency(cli11 CLI/CLI.hpp)
accelup_dependency(fmt fmt/format.h)
accelup_dependency(json nlohmann/json.hpp)
accelup_dependency(toml toml++/toml.h)
accelup_dependency(crypto openssl/evp.h crypto)
accelup_dependency(lzma lzma.h lzma)
accelup_dependency(zlib zlib.h z)
accelup_dependency(zstd zstd.h zstd)

target_compile_definitions(accelup::fmt INTERFACE FMT_HEADER_ONLY=1)
target_compile_definitions(accelup::toml INTERFACE TOML_HEADER_ONLY=1 TOML_ENABLE_FORMATTERS=0)
