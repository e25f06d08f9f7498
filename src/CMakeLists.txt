if(WIN32)
  set(other_system linux)
  set(system_libraries winhttp ws2_32 bcrypt setupapi cfgmgr32)
else()
  set(other_system windows)
  set(system_libraries accelup::curl accelup::crypto ${CMAKE_DL_LIBS})
endif()

# One library for each folder. The links below are the only dependencies allowed, which keeps the
# host out of reach of everything that judges or words.
function(accelup_layer name)
  cmake_parse_arguments(LAYER "" "" "FOLDERS;USES;PRIVATE" ${ARGN})
  list(TRANSFORM LAYER_FOLDERS APPEND "/*.cpp")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp ${LAYER_FOLDERS})
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$|/host/${other_system}/")
  add_library(accelup_${name} STATIC ${sources})
  list(TRANSFORM LAYER_USES PREPEND accelup_)
  target_include_directories(accelup_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(accelup_${name} PUBLIC ${LAYER_USES} PRIVATE ${LAYER_PRIVATE})
endfunction()

accelup_layer(base PRIVATE Threads::Threads)
accelup_layer(catalog USES base)
accelup_layer(machine USES catalog PRIVATE accelup::json)
accelup_layer(paste USES machine)
accelup_layer(rules USES machine)
accelup_layer(solver USES rules)
accelup_layer(environment USES solver)
accelup_layer(explain USES rules PRIVATE accelup::re2 accelup::toml)
accelup_layer(report USES environment explain PRIVATE accelup::fmt accelup::json accelup::toml)
accelup_layer(host USES base PRIVATE ${system_libraries} Threads::Threads)
accelup_layer(binary USES host PRIVATE accelup::lzma accelup::zlib accelup::zstd)
accelup_layer(transfer USES host
              PRIVATE accelup::archive accelup::bz2 accelup::isal accelup::lzma accelup::zstd)
accelup_layer(store USES transfer environment PRIVATE accelup::json accelup::toml)
accelup_layer(probe FOLDERS vendors USES binary machine)
accelup_layer(install USES store probe PRIVATE accelup::json)
accelup_layer(fix USES install)
accelup_layer(building USES fix)
accelup_layer(models USES probe environment transfer PRIVATE accelup::json accelup::stb)
accelup_layer(checks USES models)
accelup_layer(fleet USES host paste report PRIVATE accelup::json)
accelup_layer(metrics USES checks fleet)
accelup_layer(cli USES building metrics PRIVATE accelup::cli11)

set_source_files_properties(machine/release.cpp PROPERTIES COMPILE_DEFINITIONS
                            "ACCELUP_VERSION=\"${PROJECT_VERSION}\";ACCELUP_DATE=\"${release_date}\"")

set(data ${PROJECT_SOURCE_DIR}/data)
file(GLOB_RECURSE data_files CONFIGURE_DEPENDS RELATIVE ${data} ${data}/*.tsv ${data}/*.toml
     ${data}/checks/*.py ${data}/checks/*.cu ${data}/checks/*.cce ${data}/kernels/*.ptx
     ${data}/building/*.py ${data}/building/*.cu ${data}/completions/* ${data}/fleet/*)
list(APPEND data_files fix/pip_aside.py)
list(JOIN data_files "," data_list)
list(TRANSFORM data_files PREPEND ${data}/)
add_custom_command(
  OUTPUT embedded_files.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${data} -DFILES=${data_list} -DOUTPUT=embedded_files.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${data_files} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  COMMENT "Embedding data/"
  VERBATIM)
target_sources(accelup_catalog PRIVATE embedded_files.cpp)

add_executable(accelup cli/main.cpp)
target_link_libraries(accelup PRIVATE accelup_cli)
if(WIN32)
  enable_language(RC)
  target_sources(accelup PRIVATE host/windows/accelup.rc)
else()
  # Hidden, so that a vendor's library in the worker binds to its own C++ runtime and not to ours.
  target_link_options(accelup PRIVATE -static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL)
endif()
set_target_properties(accelup PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
