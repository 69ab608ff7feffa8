# The same two programs that build.sh makes on a test host.
pkg_check_modules(URING IMPORTED_TARGET GLOBAL liburing>=2.3)
find_package(Threads REQUIRED)

# server_NAME, a library of everything in server/NAME but its main.c.
function(perfexp_server_library name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(server_${name} STATIC ${sources})
  perfexp_expose(server_${name} server/${name})
  target_link_libraries(server_${name} PUBLIC ${ARGN})
endfunction()

perfexp_server_library(net base Threads::Threads m)
perfexp_server_library(httpd server_net contract)
perfexp_server_library(load server_net contract)
if(URING_FOUND)
  target_sources(server_net PRIVATE net/uring/ring.c net/uring/uring.c)
  target_link_libraries(server_net PRIVATE PkgConfig::URING)
else()
  target_sources(server_net PRIVATE net/uring/absent.c)
endif()

add_executable(perfexp-server httpd/main.c)
target_link_libraries(perfexp-server PRIVATE server_httpd)
add_executable(perfexp-load load/main.c)
target_link_libraries(perfexp-load PRIVATE server_load)
set(PERFEXP_SERVER_LIBRARIES server_httpd server_load PARENT_SCOPE)

# What build.sh reads. perfexp carries these to the hosts.
file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} *.c *.h build.sh)
foreach(name arena buffer cpus error histogram memory text units)
  list(APPEND host_sources base/${name}.c base/${name}.h)
endforeach()
foreach(name choices clock fault problems schema tree)
  list(APPEND host_sources base/${name}.h)
endforeach()
set(PERFEXP_HOST_SOURCES ${host_sources} PARENT_SCOPE)
