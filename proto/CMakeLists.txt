add_library(kith_proto STATIC
  kith/v1/events.proto kith/v1/model.proto kith/v1/outputs.proto kith/v1/progress.proto)
protobuf_generate(TARGET kith_proto IMPORT_DIRS . ${Protobuf_INCLUDE_DIRS})
target_include_directories(kith_proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(kith_proto PUBLIC protobuf::libprotobuf)
