// A container against a plain run of the same shell script.
#include "worker/contain/container.h"
#include "support/support.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const fixture =
    "rm -rf lab; mkdir -p lab/data/deep lab/empty; cd lab; echo 1 2 3 > input; echo old > log;"
    "echo a > data/a; echo b > data/deep/b; ln input twin; ln -s data/a link; ln -s nowhere loose;"
    "echo fixed > fixed; chmod 444 fixed";

// Every name with its kind, mode, links and contents.
static const char *const survey =
    "find . ! -type d -printf '%p %y %m %n %l\\n' -o -printf '%p %m\\n' | sort;"
    "find . -type f | sort | xargs cat";

static const char *const scripts[] = {
    "echo new > out; cat out; echo more >> log; cat log; : > empty/file; ls . empty",
    "read a b c < input; echo $c $b $a > input; cat input",
    "sed -i s/1/9/ input; cat input twin; tr 9 8 < input > next && mv next input",
    "mv data moved; cat moved/deep/b; echo c > moved/deep/c; cd moved/deep; /bin/pwd; ls -a . ..",
    "mkdir -p x/y/z; cd x/y; echo deep > z/f; /bin/pwd; cat ../../log; cd ..; mv y ../y; ls -R ..",
    "rm -r data; ls; mkdir data; ls -a data; echo again > data/a; cat link",
    "rmdir data; rmdir empty; rm empty; mkdir log; rm nothing; echo x > no/such; mv data data/deep",
    "echo through > link; echo made > loose; cat data/a nowhere; ln -s log l; readlink l; cat l",
    "echo once > one; ln one two; echo twice >> two; cat one; rm one; ln log three; cat three",
    "printf '#!/bin/sh\\necho ran' > run; chmod +x run; ./run; chmod 600 log; chmod 700 empty",
    "chmod +w fixed; echo changed > fixed; chmod -w fixed; echo again >> fixed; cat fixed",
    "cp -a data copy; chmod 555 copy/deep; tar cf t copy; mkdir u; tar xf t -C u; rm t; ls -R u",
    "truncate -s 2 log; dd if=data/a of=input bs=1 seek=2 conv=notrunc status=none; cat log input",
    "mv log a; mv input log; mv a input; cat log input; mv -n log input; mv -T empty data",
    "mkfifo pipe; cat pipe & echo piped > pipe; wait; echo out > /dev/stdout; exec 3<> log",
    "mkdir many; cd many; seq 3000 | xargs touch; ls | wc -l; ls | grep 0 | xargs rm; ls | wc -l",
    "echo absolute > \"$PWD/../lab/./abs\"; (echo sub >> /proc/self/cwd/log); cat abs log",
    "touch -d 2001-02-03 log; echo x > dated; touch -r log dated; date -r dated +%F",
};

static const char *shell(const char *folder, const char *script) {
    return RUN("sh", "-c", text_of("exec 2>&1; cd %s; %s", folder, script)).out;
}

static void reset_lab(void) {
    shell(".", text_of("chmod -R u+w lab; %s", fixture));
}

typedef struct {
    Subprocess process;
    Container *container;
} Contained;

static void contained_clear(Contained *run) {
    container_free(run->container);
    subprocess_clear(&run->process);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Contained, contained_clear)

// Returns the script's output once the shell has ended.
static const char *contain(Contained *run, const char *script, ContainerOptions options) {
    const SubprocessOptions start = {.argv = (const char *const[]){"sh", "-c", script, NULL},
                                     .path = "/bin/sh",
                                     .folder = "lab",
                                     .head_bytes = 1 << 20};
    g_autoptr(GError) error = NULL;
    options.shared = (const char *const[]){"/dev/null", NULL};
    run->container = container_start(&run->process, start, options, &error);
    g_assert_no_error(error);
    for (int status = 0; !container_has_ended(run->container, &status);) {
        poll(&(struct pollfd){container_end_fd(run->container), POLLIN, 0}, 1, 10);
        subprocess_read_output(&run->process);
    }
    subprocess_read_output(&run->process);
    return keep(g_strdup(run->process.output->str));
}

static void commit(Contained *run) {
    g_autoptr(GError) error = NULL;
    container_stop(run->container);
    container_commit(run->container, &error);
    g_assert_no_error(error);
}

TEST("container", a_run_and_its_repeat_come_to_one_plain_run) {
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
        g_test_message("%s", scripts[i]);
        reset_lab();
        const char *before = shell("lab", survey), *printed = shell("lab", scripts[i]);
        const char *after = shell("lab", survey);
        reset_lab();
        g_auto(Contained) first = {0}, second = {0};
        g_assert_cmpstr(contain(&first, scripts[i], (ContainerOptions){0}), ==, printed);
        g_assert_cmpstr(shell("lab", survey), ==, before);
        commit(&first);
        g_assert_cmpstr(shell("lab", survey), ==, after);
        const ContainerOptions again = {.is_repeat = true, .after = first.container};
        g_assert_cmpstr(contain(&second, scripts[i], again), ==, printed);
        g_assert_cmpstr(shell("lab", survey), ==, after);
    }
    reset_lab();
}

TEST("container", the_changes_are_listed_by_what_they_come_to) {
    reset_lab();
    g_auto(Contained) run = {0};
    contain(&run, "echo a > t; mv t out; echo b > u; rm u data/a; mkdir d; exec 3<> log",
            (ContainerOptions){0});
    g_autoptr(GPtrArray) written = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) removed = g_ptr_array_new_with_free_func(g_free);
    container_list_changes(run.container, written, removed);
    g_assert_cmpuint(written->len, ==, 2);
    assert_says(written->pdata[0], "/lab/out$");
    assert_says(written->pdata[1], "/lab/d/$");
    g_assert_cmpuint(removed->len, ==, 1);
    assert_says(removed->pdata[0], "/lab/data/a$");
}

TEST("container", what_others_write_meanwhile_is_not_lost) {
    reset_lab();
    g_auto(Contained) run = {0};
    contain(&run, "echo ours >> log; exec 3<> input", (ContainerOptions){0});
    shell("lab", "echo theirs >> log; echo edited > input");
    commit(&run);
    g_assert_cmpstr(read_file("lab/log"), ==, "old\ntheirs\nours\n");
    g_assert_cmpstr(read_file("lab/input"), ==, "edited\n");
}

TEST("container", a_commit_that_fails_goes_no_further) {
    reset_lab();
    g_auto(Contained) run = {0};
    g_autoptr(GError) error = NULL;
    contain(&run, "cp input empty/saved; rm input", (ContainerOptions){0});
    g_rmdir("lab/empty");
    container_stop(run.container);
    g_assert_false(container_commit(run.container, &error));
    assert_says(error->message, "lab/empty/saved: No such file");
    g_assert_cmpstr(read_file("lab/input"), ==, "1 2 3\n");
}

TEST("container", another_mount_is_held_back_too) {
    g_autofree char *folder = g_strdup("/dev/shm/warpwatch-test-XXXXXX");
    if (!g_mkdtemp(folder)) return g_test_skip("there is no /dev/shm");
    reset_lab();
    g_auto(Contained) run = {0};
    const char *script = text_of("mv log %s/ && cat %s/log", folder, folder);
    g_assert_cmpstr(contain(&run, script, (ContainerOptions){0}), ==, "old\n");
    g_assert_cmpstr(shell(folder, "ls"), ==, "");
    commit(&run);
    g_assert_cmpstr(shell(folder, "cat log; rm log; rmdir $PWD"), ==, "old\n");
    g_assert_false(g_file_test("lab/log", G_FILE_TEST_EXISTS));
}

TEST("container", nothing_outlives_it) {
    reset_lab();
    g_auto(Contained) idle = {0}, writing = {0};
    contain(&idle, "echo a > out; setsid sleep 600 &", (ContainerOptions){0});
    g_assert_false(container_is_empty(idle.container));
    g_assert_false(container_stop(idle.container));
    g_assert_true(container_is_empty(idle.container));
    contain(&writing, "(echo a > out; sleep 600) & until [ -s out ]; do :; done",
            (ContainerOptions){0});
    g_assert_true(container_stop(writing.container));
    assert_no_process_is_left();
}

// Returns its socket.
static int listen_on_loopback(int *port) {
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    g_assert_cmpint(bind(fd, (struct sockaddr *)&address, size), ==, 0);
    g_assert_cmpint(listen(fd, 4), ==, 0);
    getsockname(fd, (struct sockaddr *)&address, &size);
    *port = ntohs(address.sin_port);
    return fd;
}

static bool has_input(int fd) {
    struct pollfd watched = {fd, POLLIN, 0};
    return poll(&watched, 1, 0) == 1 && watched.revents & POLLIN;
}

TEST("container", only_a_run_that_was_asked_for_reaches_other_programs) {
    if (!need_program("bash")) return;
    reset_lab();
    int port = 0, server = listen_on_loopback(&port);
    g_assert_cmpint(mkfifo("lab/pipe", 0600), ==, 0);
    int pipe = open("lab/pipe", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    g_auto(Subprocess) bystander = {0};
    const SubprocessOptions idle = {(const char *const[]){"/bin/sleep", "600", NULL}};
    g_assert_true(subprocess_start(&bystander, &idle, NULL));
    const char *script = text_of("bash -c ': > /dev/tcp/127.0.0.1/%d'; echo a > pipe; kill -%%s %d;"
                                 "sleep 600 & kill $!; wait $!; echo own child: $?",
                                 port, (int)bystander.pid);
    g_auto(Contained) repeat = {0}, asked = {0};
    assert_says(contain(&repeat, text_of(script, "KILL"), (ContainerOptions){.is_repeat = true}),
                "own child: 143");
    g_assert_true(container_was_cut_off(repeat.container));
    g_assert_false(has_input(server) || has_input(pipe));
    contain(&asked, text_of(script, "TERM"), (ContainerOptions){0});
    g_assert_true(has_input(server) && has_input(pipe));
    subprocess_wait(&bystander);
    g_assert_cmpint(WTERMSIG(bystander.status), ==, SIGTERM);
    close(server);
    close(pipe);
}

// For this thread, and all that it starts.
static void forbid(long number) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (guint32)number, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog filter = {G_N_ELEMENTS(steps), steps};
    g_assert_cmpint(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), ==, 0);
    g_assert_cmpint(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), ==, 0);
}

static void *run_with_ever_less(G_GNUC_UNUSED void *unused) {
    const char *script = "cat log; echo new > log; rm input; chmod 0 twin; mkdir d; echo ended";
    const char *before = shell("lab", survey);
    g_auto(Contained) whole = {0}, reading = {0}, none = {0};
    forbid(SYS_unshare);
    forbid(SYS_mount);
    g_assert_cmpstr(contain(&whole, script, (ContainerOptions){0}), ==, "old\nended\n");
    g_assert_cmpint(container_containment(whole.container), ==, CONTAINED_FULLY);

    forbid(SYS_ptrace);
    if (syscall(SYS_landlock_create_ruleset, NULL, 0, 1) > 0) {
        assert_says(contain(&reading, script, (ContainerOptions){0}),
                    "^old\n(.*Permission denied\n){4}ended");
        g_assert_cmpint(container_containment(reading.container), ==, CONTAINED_READ_ONLY);
    }

    forbid(SYS_landlock_create_ruleset);
    g_autoptr(GError) error = NULL;
    const SubprocessOptions start = {(const char *const[]){"/bin/sh", "-c", script, NULL},
                                     .folder = "lab"};
    g_assert_null(container_start(&none.process, start, (ContainerOptions){0}, &error));
    assert_says(error->message, "was not run.*Set WARPWATCH_UNCONTAINED=1");
    g_assert_cmpstr(shell("lab", survey), ==, before);
    return NULL;
}

TEST("container", files_are_safe_whatever_the_system_forbids) {
    reset_lab();
    g_thread_join(g_thread_new("restricted", run_with_ever_less, NULL));
}
