#include "worker/contain/landlock.h"

#include <fcntl.h>
#include <glib.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    READING =
        LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR,
    FIRST_VERSION = 2 * LANDLOCK_ACCESS_FS_MAKE_SYM - 1, // All of its rights.
    OF_A_FILE =
        LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE,
};

static guint64 bits_of(LandlockRights rights) {
    guint64 bits = 0;
    if (rights & LANDLOCK_READING) bits |= READING;
    if (rights & LANDLOCK_WRITING) bits |= FIRST_VERSION & ~READING;
    return bits;
}

int landlock_new(LandlockRights denied) {
    struct landlock_ruleset_attr handled = {.handled_access_fs = bits_of(denied)};
    return (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
}

void landlock_allow(int rules, const char *path, LandlockRights allowed) {
    struct landlock_path_beneath_attr rule = {bits_of(allowed), open(path, O_PATH | O_CLOEXEC)};
    if (rule.parent_fd < 0) return;
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) rule.allowed_access &= OF_A_FILE;
    syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    close(rule.parent_fd);
}

bool landlock_enforce(int rules) {
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    return syscall(SYS_landlock_restrict_self, rules, 0) == 0;
}
