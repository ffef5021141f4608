# `messages` needs only protobuf, so that a program can use it without linking gRPC.
find_program(GRPC_CPP_PLUGIN grpc_cpp_plugin REQUIRED)
file(GLOB_RECURSE protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.proto)
list(TRANSFORM protos PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ OUTPUT_VARIABLE proto_paths)

foreach(proto ${protos})
  string(REGEX REPLACE "\\.proto$" "" stem ${CMAKE_CURRENT_BINARY_DIR}/${proto})
  list(APPEND message_files ${stem}.pb.cc ${stem}.pb.h)
  file(STRINGS ${proto} service REGEX "^service ")
  if(service)
    list(APPEND service_protos ${proto})
    string(REGEX REPLACE "(.+)\\.proto$" "#include \"\\1.grpc.pb.cc\"\n" include ${proto})
    string(APPEND stub_includes ${include})
    list(APPEND stub_files ${stem}.grpc.pb.cc ${stem}.grpc.pb.h)
  endif()
endforeach()

add_custom_command(
  OUTPUT ${message_files}
  COMMAND protobuf::protoc -I. --cpp_out=${CMAKE_CURRENT_BINARY_DIR} ${protos}
  DEPENDS ${proto_paths}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_custom_command(
  OUTPUT ${stub_files}
  COMMAND protobuf::protoc -I. --grpc_out=${CMAKE_CURRENT_BINARY_DIR}
          --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN} ${service_protos}
  DEPENDS ${proto_paths}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

add_library(messages STATIC ${message_files})
target_include_directories(messages SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(messages PUBLIC protobuf::libprotobuf)

# As one unit, which reads gRPC's headers once.
file(CONFIGURE OUTPUT stubs.cc CONTENT "${stub_includes}")
set_source_files_properties(${stub_files} PROPERTIES HEADER_FILE_ONLY ON)
add_library(stubs STATIC ${CMAKE_CURRENT_BINARY_DIR}/stubs.cc ${stub_files})
target_link_libraries(stubs PUBLIC messages PkgConfig::GRPC)
