# Only the tests of files link them, which shows that the numerical core stands without.
file(GLOB test_sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${test_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  if(name MATCHES "^test_io")
    target_link_libraries(${name} PRIVATE bregma_io PkgConfig::CMOCKA)
  else()
    target_link_libraries(${name} PRIVATE bregma_core PkgConfig::CMOCKA)
  endif()
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# For the Python tests, which compare its figures with ArviZ's.
add_executable(monitor_draws monitor_draws.c)
target_link_libraries(monitor_draws PRIVATE bregma_core)
