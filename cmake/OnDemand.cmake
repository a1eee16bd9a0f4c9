# keyproof_on_demand(NAME PATTERN OBJECTS LIBRARIES...) stands in for linking LIBRARIES, which are
# then loaded only when needed, as src/base/on_demand.h describes. The functions that match PATTERN
# and that the object library OBJECTS calls get stubs, in the static library NAME_stubs.

# The build runs this file as a script whenever an object changes.
if(CMAKE_SCRIPT_MODE_FILE)
  execute_process(COMMAND ${NM} --undefined-only ${OBJECTS} OUTPUT_VARIABLE listing
    COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL " U (${PATTERN})[A-Za-z0-9_]*" functions "${listing}")
  list(TRANSFORM functions REPLACE " U " "")
  list(REMOVE_DUPLICATES functions)
  list(SORT functions)
  foreach(function IN LISTS functions)
    if(function MATCHES "destroy|close|disconnect|cleanup|finish")
      string(APPEND entries " X(${function}, kp_nothing_to_release)")
    else()
      string(APPEND entries " X(${function}, NULL)")
    endif()
  endforeach()
  file(WRITE ${OUTPUT}
    "#define NAME ${NAME}\n#define FUNCTIONS(X)${entries}\n#include \"base/on_demand_stubs.h\"\n")
  return()
endif()

set(CMAKE_BUILD_RPATH ${PROJECT_BINARY_DIR}/modules)

function(keyproof_on_demand name pattern objects)
  set(source ${PROJECT_BINARY_DIR}/modules/${name}.c)
  add_custom_command(OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DNAME=${name} -DPATTERN=${pattern} -DOUTPUT=${source}
            "-DOBJECTS=$<TARGET_OBJECTS:${objects}>" -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${objects} $<TARGET_OBJECTS:${objects}> ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    VERBATIM)
  # Make would otherwise write the file twice at once, for the two targets below.
  add_custom_target(${name}_functions DEPENDS ${source})

  add_library(${name}_module MODULE ${source})
  add_dependencies(${name}_module ${name}_functions)
  target_compile_definitions(${name}_module PRIVATE IS_MODULE)
  target_include_directories(${name}_module PRIVATE src)
  target_link_libraries(${name}_module PRIVATE ${ARGN})
  set_target_properties(${name}_module PROPERTIES PREFIX "" OUTPUT_NAME keyproof-${name}
    LIBRARY_OUTPUT_DIRECTORY modules INSTALL_RPATH $ORIGIN)
  set(KEYPROOF_MODULES ${KEYPROOF_MODULES} ${name}_module PARENT_SCOPE)

  add_library(${name}_stubs STATIC ${source})
  add_dependencies(${name}_stubs ${name}_module)
  target_include_directories(${name}_stubs PRIVATE src)
  set_target_properties(${name}_stubs PROPERTIES
    POSITION_INDEPENDENT_CODE ON ARCHIVE_OUTPUT_DIRECTORY modules)
  foreach(library IN LISTS ARGN)
    target_include_directories(${objects} SYSTEM PUBLIC
      $<TARGET_PROPERTY:${library},INTERFACE_INCLUDE_DIRECTORIES>)
  endforeach()
endfunction()
