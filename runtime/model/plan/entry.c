#include "model/plan/entry.h"

void build_leave_entry_open(json_t *build, int line) {
    json_object_set_new(build, "entry_line", json_integer(line));
}

int build_entry_line(const json_t *build) {
    return json_int(build, "entry_line");
}

bool build_lacks_entry(const json_t *build) {
    return json_object_get(build, "entry_line") && !json_object_get(build, "kernels");
}

json_t *build_with_entry(const json_t *build, const char *kernel) {
    json_t *named = json_copy((json_t *)build);
    json_object_set_new(named, "kernels", json_pack("[o]", json_from_bytes(kernel, -1)));
    return named;
}

json_t *build_as_drafted(const json_t *build) {
    json_t *drafted = json_copy((json_t *)build);
    if (json_object_get(build, "entry_line")) json_object_del(drafted, "kernels");
    return drafted;
}
