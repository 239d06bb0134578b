# The parsers, and no more of Kith than they need. Every build knows these targets, so that the
# linter can read them, but only one with KITH_FUZZ can link them.
file(GLOB parser_sources CONFIGURE_DEPENDS ../stream/codec/*.cc)
list(FILTER parser_sources EXCLUDE REGEX json_printer)
foreach(name base/log base/text base/time state/age state/row_history state/stamp state/profile
             stream/files/accidents stream/files/csv
             stream/files/event_files stream/files/header stream/files/layout stream/files/lines stream/files/table)
  list(APPEND parser_sources ../${name}.cc)
endforeach()
add_library(kith_parsers INTERFACE)
target_link_libraries(kith_parsers INTERFACE kith_proto absl::statusor absl::flat_hash_map fmt::fmt)
if(KITH_FUZZ)
  add_library(kith_parser_code STATIC ${parser_sources})
  target_compile_options(kith_parser_code PRIVATE -Wno-error)
  target_link_libraries(kith_parser_code PRIVATE kith_proto absl::statusor absl::flat_hash_map absl::time
    fmt::fmt simdjson::simdjson spdlog::spdlog PkgConfig::libutf8proc PkgConfig::libxxhash ZLIB::ZLIB ${CSV_LIBRARY})
  target_link_libraries(kith_parsers INTERFACE kith_parser_code -fsanitize=fuzzer)
endif()

add_custom_target(fuzzers)
foreach(name table record text)
  add_executable(fuzz_${name} ${name}.cc)
  target_link_libraries(fuzz_${name} PRIVATE kith_parsers)
  add_dependencies(fuzzers fuzz_${name})
endforeach()
