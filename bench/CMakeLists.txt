# Each NAME.c here is a benchmark program, built as bench/NAME.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
file(GLOB programs CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS programs)
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench.${name} ${source})
  set_target_properties(bench.${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(bench.${name} PRIVATE run report ${PERFEXP_SERVER_LIBRARIES} pthread m)
endforeach()
