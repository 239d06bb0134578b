cmake_minimum_required(VERSION 4.4)
project(kith VERSION 0.3.0 LANGUAGES C CXX
  DESCRIPTION "Finds households, partners and patterns in a changing social graph")

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Kith needs GCC 16 or later, and this is ${CMAKE_CXX_COMPILER_VERSION}")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

set(KITH_SANITIZE "" CACHE STRING "The sanitizers to build with: address,undefined or thread")
option(KITH_FUZZ "Build the fuzzers alone, with Clang" OFF)
if(KITH_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(KITH_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -DNDEBUG -D_GLIBCXX_ASSERTIONS")
  add_compile_options(-fsanitize=${KITH_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${KITH_SANITIZE})
  # These builds are made whole, which takes a third of the time with many files compiled as one.
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 24)
else()
  # librdkafka allocates each record on one thread for another to free, which glibc does slowly.
  find_library(ALLOCATOR mimalloc REQUIRED)
endif()
add_link_options(LINKER:--as-needed)
# Debian's Abseil includes <ciso646>.
add_compile_options(-Wno-cpp)
# A failed check names its file, and the program must not hold the path of a checkout.
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)

foreach(package absl CLI11 Eigen3 fmt GTest hwy prometheus-cpp RocksDB simdjson spdlog Spectra TBB tomlplusplus)
  find_package(${package} CONFIG REQUIRED)
endforeach()
find_package(Protobuf REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
foreach(package cpp-httplib rdkafka libsodium libutf8proc libxxhash xgboost)
  pkg_check_modules(${package} REQUIRED IMPORTED_TARGET ${package})
endforeach()
find_library(CSV_LIBRARY csv REQUIRED)

# Under ThreadSanitizer, protobuf's headers would give maps another layout than Debian's library has.
if(KITH_SANITIZE STREQUAL thread)
  add_compile_options(-U__SANITIZE_THREAD__)
endif()
add_subdirectory(proto)

add_compile_options(-Wall -Wextra -Werror)
include_directories(${PROJECT_SOURCE_DIR})

add_subdirectory(fuzz EXCLUDE_FROM_ALL)

include(cmake/embed.cmake)

# One library per folder. Each links only to those before it, which keeps the arrows one-way.
function(kith_folder folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_library(kith_${folder} STATIC ${sources})
  target_link_libraries(kith_${folder} ${ARGN})
endfunction()

kith_folder(base
  PUBLIC absl::statusor absl::flat_hash_map absl::flat_hash_set absl::btree fmt::fmt
  PRIVATE absl::time hwy::hwy_contrib simdjson::simdjson spdlog::spdlog TBB::tbb PkgConfig::libutf8proc PkgConfig::libxxhash)
# Nearly every file reads these, which takes longer than compiling it.
target_precompile_headers(kith_base PUBLIC <algorithm> <chrono> <deque> <filesystem> <functional>
  <future> <map> <ranges> <set> <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h>
  <absl/status/statusor.h> <fmt/format.h> <google/protobuf/generated_message_reflection.h>
  <google/protobuf/map_field_inl.h> <google/protobuf/message.h>)
set_source_files_properties(base/version.cc PROPERTIES COMPILE_DEFINITIONS KITH_VERSION="${PROJECT_VERSION}")
kith_folder(state
  PUBLIC kith_base kith_proto
  PRIVATE hwy::hwy RocksDB::rocksdb-shared PkgConfig::libsodium)
# Highway has each of these include itself.
set_source_files_properties(state/dispersion.cc state/local_graph.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
kith_folder(infer
  PUBLIC kith_state
  PRIVATE Eigen3::Eigen simdjson::simdjson Spectra::Spectra PkgConfig::xgboost)
target_include_directories(kith_infer PRIVATE ${CMAKE_BINARY_DIR}/embedded)
kith_folder(stream
  PUBLIC kith_infer
  PRIVATE simdjson::simdjson PkgConfig::rdkafka ZLIB::ZLIB ${CSV_LIBRARY})
kith_folder(study PUBLIC kith_stream PRIVATE Eigen3::Eigen)

file(GLOB_RECURSE app_sources CONFIGURE_DEPENDS app/*.cc)
add_executable(kith ${app_sources})
target_link_libraries(kith PRIVATE ${ALLOCATOR} kith_study CLI11::CLI11 prometheus-cpp::core
  tomlplusplus::tomlplusplus PkgConfig::cpp-httplib PkgConfig::libsodium)
target_include_directories(kith PRIVATE ${CMAKE_BINARY_DIR}/embedded)
add_library(c11_threads OBJECT EXCLUDE_FROM_ALL tools/c11_threads.cc)
if(KITH_SANITIZE STREQUAL thread)
  target_link_libraries(kith PRIVATE c11_threads)
endif()
include(cmake/package.cmake)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS tests/*.cc)
add_executable(kith_tests ${test_sources})
target_link_libraries(kith_tests PRIVATE kith_study hwy::hwy GTest::gmock GTest::gtest_main)
set_target_properties(kith_tests PROPERTIES UNITY_BUILD OFF)
target_precompile_headers(kith_tests PRIVATE <gmock/gmock.h>)
target_compile_options(kith_tests PRIVATE -O1)  # they take longer to compile than to run

foreach(yardstick bare_copy bare_serve counts)
  add_executable(${yardstick} bench/${yardstick}.cc)
  target_link_libraries(${yardstick} PRIVATE ${ALLOCATOR} kith_stream PkgConfig::rdkafka)
  set_target_properties(${yardstick} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endforeach()
