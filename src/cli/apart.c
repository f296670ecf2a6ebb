/* apart.c - fork, wait, and tell a crash from an ending. */
#define _DEFAULT_SOURCE
#include "apart.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "allocation.h"
#include "messages.h"

void *share_memory(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return or_out_of_memory(memory == MAP_FAILED ? NULL : memory);
}

static bool is_crash(int signal)
{
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
           signal == SIGABRT || signal == SIGTRAP;
}

void end_with_parent(int parent, int signal)
{
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, signal);
#endif
    if (getppid() != parent) /* it has ended already */
        raise(signal);
}

int start_apart(void)
{
    fflush(NULL);
    pid_t parent = getpid(), child = fork();
    if (child < 0)
        fail(EXIT_INVALID, NULL, "cannot start a process: %s", strerror(errno));
    if (child == 0)
        end_with_parent(parent, SIGKILL);
    return child;
}

bool work_apart(void (*work)(void *), void *state)
{
    pid_t child = start_apart();
    if (child == 0) {
        work(state);
        leave(EXIT_SUCCESS);
    }
    int ending = 0;
    if (waitpid(child, &ending, 0) < 0)
        fail(EXIT_INVALID, NULL, "cannot follow the process for the driver: %s", strerror(errno));
    if (WIFEXITED(ending) && WEXITSTATUS(ending) == EXIT_SUCCESS)
        return true;
    if (WIFEXITED(ending))
        leave(WEXITSTATUS(ending));
    if (!is_crash(WTERMSIG(ending))) {
        raise(WTERMSIG(ending));
        leave(EXIT_INVALID);
    }
    return false;
}

sw_status report_crash(const char *path)
{
    complain(path, "the Vulkan driver crashed");
    return SW_KERNEL_FAULT;
}
