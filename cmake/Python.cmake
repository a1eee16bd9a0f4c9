# The Python package's library, and the package itself in python/ of the build folder, for tests.

set(package_folder ${PROJECT_BINARY_DIR}/python/keyproof)
add_library(python_engine MODULE python/native.c)
target_link_libraries(python_engine PRIVATE ${library_parts})
set_target_properties(python_engine PROPERTIES
  OUTPUT_NAME engine LIBRARY_OUTPUT_DIRECTORY ${package_folder}/native)

file(MAKE_DIRECTORY ${package_folder})
file(GLOB modules CONFIGURE_DEPENDS python/keyproof/*.py)
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package_folder}/${name} SYMBOLIC)
endforeach()
