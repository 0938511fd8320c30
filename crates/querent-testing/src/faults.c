// Preloaded into a program, this counts its changes to files, and lets the FAULT_AT-th one fail.
// With FAULT=kill the process dies in the middle of it. With FAULT=full the disk is full from then on.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static atomic_long changes;

static int is_due(void) {
  long at = atol(getenv("FAULT_AT"));
  return ++changes >= at && at > 0;
}

static int is_due_on(int file) {
  struct stat status;
  return fstat(file, &status) == 0 && S_ISREG(status.st_mode) && is_due();
}

static int kills(void) { return strcmp(getenv("FAULT"), "kill") == 0; }

static int fail(void) {
  if (kills()) kill(getpid(), SIGKILL);
  errno = ENOSPC;
  return -1;
}

ssize_t write(int file, const void *bytes, size_t count) {
  if (!is_due_on(file)) return REAL(write)(file, bytes, count);
  if (kills()) REAL(write)(file, bytes, count / 2);
  return fail();
}

ssize_t pwrite64(int file, const void *bytes, size_t count, off64_t offset) {
  if (!is_due_on(file)) return REAL(pwrite64)(file, bytes, count, offset);
  if (kills()) REAL(pwrite64)(file, bytes, count / 2, offset);
  return fail();
}

// These need no space, so only a kill stops them.
int fsync(int file) { return is_due() && kills() ? fail() : REAL(fsync)(file); }
int rename(const char *from, const char *to) {
  return is_due() && kills() ? fail() : REAL(rename)(from, to);
}

__attribute__((destructor)) static void report(void) {
  if (atol(getenv("FAULT_AT")) == 0) dprintf(STDERR_FILENO, "\n%ld\n", (long)changes);
}
