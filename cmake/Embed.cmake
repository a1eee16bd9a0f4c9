# keyproof_embed(TARGET NAME FILE) compiles the bytes of FILE, which may be binary, into TARGET.
# C code declares them as `extern const kp_text NAME;`.

# The build runs this file as a script whenever FILE changes.
if(CMAKE_SCRIPT_MODE_FILE)
  file(READ "${INPUT}" hex HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes "${hex}")
  file(WRITE "${OUTPUT}"
    "#include \"base/text.h\"\n"
    "static const unsigned char bytes[] = {${bytes}0};\n"
    "const kp_text ${NAME} = {(const char *)bytes, sizeof bytes - 1};\n")
  return()
endif()

function(keyproof_embed target name file)
  cmake_path(ABSOLUTE_PATH file)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.c")
  add_custom_command(OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DNAME=${name}" "-DINPUT=${file}" "-DOUTPUT=${output}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS "${file}" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    VERBATIM)
  target_sources(${target} PRIVATE "${output}")
endfunction()
