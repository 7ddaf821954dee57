# Finds what scripts/packages.txt lists, or stops with the command that installs what is missing.
set(package_list ${PROJECT_SOURCE_DIR}/scripts/packages.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${package_list})
set(purposes build)
if(BREGMA_TESTS)
  set(purposes "build|test")
endif()
file(STRINGS ${package_list} rows REGEX "^(${purposes}) ")

set(missing)
include(CheckLanguage)
check_language(C)
if(CMAKE_C_COMPILER)
  enable_language(C)
else()
  unset(CMAKE_C_COMPILER CACHE) # so that the next run looks again
  list(APPEND missing gcc libc6-dev)
endif()

find_package(PkgConfig QUIET)
if(NOT PKG_CONFIG_FOUND)
  list(APPEND missing pkgconf)
endif()

find_path(RANDOM123_INCLUDE_DIR Random123/philox.h)
if(NOT RANDOM123_INCLUDE_DIR)
  list(APPEND missing librandom123-dev)
endif()

foreach(row IN LISTS rows)
  if(row MATCHES "^[a-z]+ +([^ ]+) +([^ ]+) +([^ ]+)$")
    set(package ${CMAKE_MATCH_1})
    set(name ${CMAKE_MATCH_2})
    if(PKG_CONFIG_FOUND)
      pkg_check_modules(${name} QUIET IMPORTED_TARGET "${CMAKE_MATCH_3}")
    endif()
    if(NOT ${name}_FOUND)
      list(APPEND missing ${package})
    endif()
  endif()
endforeach()

if(missing)
  list(JOIN missing " " missing)
  # The indent keeps CMake from wrapping the command.
  message(FATAL_ERROR "Bregma needs system packages that were not found. On Debian or Ubuntu, run:\n"
                      "  sudo apt-get install ${missing}\n")
endif()

find_package(Threads REQUIRED)
include_directories(SYSTEM ${RANDOM123_INCLUDE_DIR})
