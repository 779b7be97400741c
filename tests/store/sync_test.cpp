#include <doctest/doctest.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

#include "deltamatch/snapshot.hpp"
#include "tests/support/scratch.hpp"

namespace {

thread_local int sync_error = 0;

}  // namespace

/// Takes the place of the C library's. No test can make a real file system give up on its disk.
extern "C" int fdatasync(int descriptor) {
  if (sync_error == 0) return static_cast<int>(syscall(SYS_fdatasync, descriptor));
  errno = sync_error;
  return -1;
}

namespace deltamatch::test {

TEST_SUITE("store") {
  TEST_CASE("a file system that has gone read-only fails a writer's sync, and can still be read") {
    const Scratch scratch;
    const std::array trade{
        Trade{.id = "a", .time = Time(), .symbol = "K", .side = Side::kBuy, .quantity = 1, .price = 2}};
    {
      Store store(scratch.path("s"));
      sync_error = EROFS;
      CHECK_THROWS_WITH(store.submit(trade), doctest::Contains("Read-only file system"));
    }
    CHECK_NOTHROW(Snapshot(scratch.path("s")));
    sync_error = 0;
  }
}

}  // namespace deltamatch::test
