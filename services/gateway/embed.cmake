# Writes SOURCE, whose FUNCTION returns the FILES by their paths below FOLDER.
set(entries "")
foreach(file IN LISTS FILES)
  file(RELATIVE_PATH path ${FOLDER} ${file})
  file(SIZE ${file} size)
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "    {\"${path}\", {\"${bytes}\", ${size}}},\n")
endforeach()
file(WRITE ${SOURCE} "#include \"services/gateway/embedded.h\"
steadyhand::gateway::EmbeddedFiles steadyhand::gateway::${FUNCTION}() {
  return {\n${entries}  };
}
")
