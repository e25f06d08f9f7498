cmake_minimum_required(VERSION 3.25)
project(accelup VERSION 0.1.0 LANGUAGES CXX)

option(ACCELUP_TESTS "Build the tests" ON)
option(ACCELUP_FUZZERS "Build the fuzzers, and everything under sanitizers (needs Clang)" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(src)
if(ACCELUP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(ACCELUP_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
