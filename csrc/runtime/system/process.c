#include "runtime/system/process.h"

#ifndef _WIN32  // which has process_windows.c

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "runtime/system/system.h"

extern char **environ;

// Returns an errno.
static int spawn(const char *const *command, int channel, pid_t *id) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, channel, STDIN_FILENO);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  posix_spawnattr_t settings;
  posix_spawnattr_init(&settings);
  posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETPGROUP);
  const int code = posix_spawn(id, command[0], &files, &settings, (char *const *)command, environ);
  posix_spawnattr_destroy(&settings);
  posix_spawn_file_actions_destroy(&files);
  return code;
}

clb_status clb_process_start(const char *const *command, clb_process *child) {
  int ends[2];
  int code = socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 ? 0 : errno;
  if (code == 0) {
    for (int i = 0; i < 2; i++) fcntl(ends[i], F_SETFD, FD_CLOEXEC);
    pid_t id = 0;
    code = spawn(command, ends[1], &id);
    close(ends[1]);
    if (code == 0) *child = (clb_process){id, ends[0]};
    if (code != 0) close(ends[0]);
  }
  if (code == 0) return CLB_OK;
  return clb_fail(CLB_FILE_ERROR, "could not start '%s': %s", command[0], strerror(code));
}

clb_process clb_process_parent(void) {
#ifdef __linux__
  prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
  setrlimit(RLIMIT_CORE, &(struct rlimit){0});  // a crash is expected, and should leave no file
  return (clb_process){getppid(), STDIN_FILENO};
}

bool clb_process_send(clb_process process, const void *message, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t count =
        send(process.channel, (const char *)message + done, size - done, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) done += (size_t)count;
  }
  return true;
}

bool clb_process_receive(clb_process process, void *message, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t count = recv(process.channel, (char *)message + done, size - done, 0);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) done += (size_t)count;
  }
  return true;
}

int clb_process_await(const clb_process *children, int count, double seconds) {
  struct pollfd watched[CLB_MAX_CHILDREN] = {0};
  for (int i = 0; i < count; i++) {
    watched[i] = (struct pollfd){.fd = children[i].id ? children[i].channel : -1, .events = POLLIN};
  }
  if (poll(watched, (nfds_t)count, (int)ceil(1000 * fmax(seconds, 0))) <= 0) return -1;
  for (int i = 0; i < count; i++) {
    if (watched[i].revents) return i;
  }
  return -1;
}

void clb_process_pause(clb_process child, bool pauses) {
  if (child.id) kill(-child.id, pauses ? SIGSTOP : SIGCONT);
}

void clb_process_kill(clb_process child) {
  if (child.id) kill(-child.id, SIGKILL);
}

static void *bury(void *id) {
  while (waitpid(*(pid_t *)id, NULL, 0) < 0 && errno == EINTR) continue;
  free(id);
  return NULL;
}

// A GPU's driver can hold a killed process for seconds.
static void bury_later(pid_t id) {
  pid_t *kept = malloc(sizeof *kept);
  if (!kept) return;
  *kept = id;
  pthread_t thread;
  if (pthread_create(&thread, NULL, bury, kept) == 0) {
    pthread_detach(thread);
  } else {
    free(kept);
  }
}

void clb_process_end(clb_process *child, double seconds) {
  if (!child->id) return;
  clb_process_kill(*child);
  close(child->channel);
  const double deadline = clb_seconds() + seconds;
  int ending = 0;
  pid_t found = 0;
  while ((found = waitpid(child->id, &ending, WNOHANG)) == 0 && clb_seconds() < deadline) {
    poll(NULL, 0, 1);
  }
  if (found == 0) bury_later(child->id);
  if (found <= 0) {
    clb_set_error("cause unknown");
  } else if (WIFSIGNALED(ending)) {
    clb_set_error("%s", strsignal(WTERMSIG(ending)));
  } else {
    clb_set_error("exit status %d", WEXITSTATUS(ending));
  }
  *child = (clb_process){0};
}

#endif
