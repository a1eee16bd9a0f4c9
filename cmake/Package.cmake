# The .deb, which holds what `make install` installs, and depends on the system's libraries.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "keyproof maintainers")
set(CPACK_PACKAGE_DESCRIPTION
  "A command, a server and a C library that check keys, NULLs and distinct counts\nin files and databases.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, tzdata")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
file(WRITE ${PROJECT_BINARY_DIR}/triggers "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/triggers)
include(CPack)
