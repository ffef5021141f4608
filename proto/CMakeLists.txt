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

add_library(stubs STATIC ${stub_files})
target_link_libraries(stubs PUBLIC messages PkgConfig::GRPC)
