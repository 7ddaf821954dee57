add_executable(bench_coarse_moves coarse_moves.c)
target_link_libraries(bench_coarse_moves PRIVATE bregma_io)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_executable(bench_normals normals.c)
  target_compile_options(bench_normals PRIVATE -mavx2 -mfma -ffp-contract=fast)
  target_link_libraries(bench_normals PRIVATE bregma_core mvec)
endif()
