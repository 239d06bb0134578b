cmake_minimum_required(VERSION 3.25)
project(kith VERSION 0.3.0 LANGUAGES C CXX
  DESCRIPTION "Finds households, partners and patterns in a changing social graph")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

option(KITH_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(KITH_FUZZ "Build the fuzzers alone, with Clang and the sanitizers" OFF)
if(KITH_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(KITH_SANITIZE OR KITH_FUZZ)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -DNDEBUG -D_GLIBCXX_ASSERTIONS")
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
else()
  # librdkafka allocates each record on one thread for another to free, which glibc does slowly.
  find_library(ALLOCATOR mimalloc REQUIRED)
endif()
add_link_options(LINKER:--as-needed)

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

add_subdirectory(proto)

add_compile_options(-Wall -Wextra -Werror)
include_directories(${PROJECT_SOURCE_DIR})

add_subdirectory(fuzz EXCLUDE_FROM_ALL)

include(cmake/embed.cmake)

# The kernels keep vectors in structs, which those of Arm's SVE cannot be. NEON serves there.
set(HIGHWAY_TARGETS HWY_WANT_AVX3_DL "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")

# One library per folder. Each links only to those before it, which keeps the arrows one-way.
function(kith_folder folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_library(kith_${folder} STATIC ${sources})
  target_link_libraries(kith_${folder} ${ARGN})
endfunction()

kith_folder(base
  PUBLIC absl::statusor absl::flat_hash_map absl::flat_hash_set absl::btree fmt::fmt
  PRIVATE absl::time hwy::hwy_contrib simdjson::simdjson spdlog::spdlog TBB::tbb PkgConfig::libutf8proc PkgConfig::libxxhash)
set_source_files_properties(base/version.cc PROPERTIES COMPILE_DEFINITIONS KITH_VERSION="${PROJECT_VERSION}")
kith_folder(state
  PUBLIC kith_base kith_proto
  PRIVATE hwy::hwy RocksDB::rocksdb-shared PkgConfig::libsodium)
target_compile_definitions(kith_state PRIVATE ${HIGHWAY_TARGETS})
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
include(cmake/package.cmake)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS tests/*.cc)
add_executable(kith_tests ${test_sources})
target_link_libraries(kith_tests PRIVATE kith_study hwy::hwy GTest::gmock GTest::gtest_main)
target_compile_definitions(kith_tests PRIVATE ${HIGHWAY_TARGETS})
target_compile_options(kith_tests PRIVATE -O1)  # they take longer to compile than to run

foreach(yardstick bare_copy bare_serve counts)
  add_executable(${yardstick} bench/${yardstick}.cc)
  target_link_libraries(${yardstick} PRIVATE ${ALLOCATOR} kith_stream PkgConfig::rdkafka)
endforeach()
