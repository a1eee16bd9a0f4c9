# keyproof_embed(TARGET NAME FILES...) compiles the bytes of FILES, joined, into TARGET.
# C code declares them as `extern const kp_text NAME;`.

# The build runs this file as a script whenever one of them changes.
if(CMAKE_SCRIPT_MODE_FILE)
  foreach(file IN LISTS INPUT)
    file(READ "${file}" part HEX)
    string(APPEND hex "${part}")
  endforeach()
  string(REGEX REPLACE ".." "0x\\0," bytes "${hex}")
  file(WRITE "${OUTPUT}"
    "#include \"base/text.h\"\n"
    "static const unsigned char bytes[] = {${bytes}0};\n"
    "const kp_text ${NAME} = {(const char *)bytes, sizeof bytes - 1};\n")
  return()
endif()

function(keyproof_embed target name)
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file)
    list(APPEND files "${file}")
  endforeach()
  set(output "${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.c")
  add_custom_command(OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DNAME=${name}" "-DINPUT=${files}" "-DOUTPUT=${output}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS ${files} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    VERBATIM)
  target_sources(${target} PRIVATE "${output}")
endfunction()

# keyproof_embed_folder(TARGET NAME FOLDER PATTERNS...) does so for the matching files below FOLDER.
# C code declares them as `extern const kp_embedded_file NAME[];`, which ends with a NULL path.
function(keyproof_embed_folder target name folder)
  cmake_path(ABSOLUTE_PATH folder)
  list(TRANSFORM ARGN PREPEND "${folder}/" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE paths CONFIGURE_DEPENDS RELATIVE "${folder}" ${patterns})
  foreach(path IN LISTS paths)
    string(MAKE_C_IDENTIFIER "${name}_${path}" symbol)
    keyproof_embed(${target} ${symbol} "${folder}/${path}")
    string(APPEND declarations "extern const kp_text ${symbol};\n")
    string(APPEND entries "{\"${path}\", &${symbol}},\n")
  endforeach()
  set(output "${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.c")
  file(CONFIGURE OUTPUT "${output}" CONTENT
    "#include \"base/embedded.h\"\n${declarations}const kp_embedded_file ${name}[] = {\n${entries}{0}};\n")
  target_sources(${target} PRIVATE "${output}")
endfunction()
